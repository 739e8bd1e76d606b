"""An update's figures: kept on the device until its end, and then checked and averaged."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

import torch
from torch import Tensor

from guinote_train.learning.process_group import ProcessGroup
from guinote_train.networks.interface import Columns
from guinote_train.runs.divergence import divergence


class Figures:
    def __init__(self) -> None:
        self._names: list[str] = []
        self._values: list[Tensor] = []

    def add(self, tensors: Columns) -> None:
        """Copy the single numbers among them."""
        if names := [name for name, each in tensors.items() if not each.ndim]:
            # A bad loss makes other figures bad, so it is the one to name.
            names.sort(key=lambda name: not name.startswith("loss/"))
            self._names += names
            self._values.append(torch.stack([tensors[name].float() for name in names]))

    def means(self, group: ProcessGroup) -> dict[str, float]:
        """Over the steps and the processes. Raises for the first figure that is not finite."""
        own = list(zip(self._names, torch.cat(self._values).tolist(), strict=True))
        return _means(group.all_gather(own))


def _means(figures: Iterable[tuple[str, float]]) -> dict[str, float]:
    values = defaultdict(list)
    for name, value in figures:
        if not math.isfinite(value):
            raise divergence(f"{name} is {'NaN' if math.isnan(value) else 'infinite'}")
        values[name].append(value)
    return {name: fmean(each) for name, each in values.items()}
