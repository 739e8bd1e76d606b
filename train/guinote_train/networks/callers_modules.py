"""Modules that a program passes to `train`, which trains them in place."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn.parameter import is_lazy

from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.objects import Objects
from guinote_train.runs.recipe import ROLES


@contextmanager
def handed_back(run: Checkpoint, objects: Objects) -> Iterator[None]:
    """However the run ends, they are on their device, in their mode, with the last saved weights.

    If it saved nothing, they have the weights that they came with.
    """
    modules, stored = {role: objects[role] for role in ROLES if role in objects}, run.arrays
    modes = {part: part.training for each in modules.values() for part in each.modules()}
    before = {
        role: {name: each.clone() for name, each in _tensors(module).items()}
        for role, module in modules.items()
    }
    try:
        yield
    finally:
        for role, module in modules.items():
            weights = before[role]
            if weights:
                module.to(next(iter(weights.values())).device)
            if run.arrays is not stored:
                saved = run.part(f"model.{role}.").items()
                weights = {name: torch.tensor(each) for name, each in saved}
            for name, tensor in _tensors(module).items():
                tensor.copy_(weights.get(name, tensor))
        for part, mode in modes.items():
            part.training = mode


def _tensors(module: torch.nn.Module) -> dict[str, torch.Tensor]:
    named = module.state_dict().items()
    return {name: each for name, each in named if torch.is_tensor(each) and not is_lazy(each)}
