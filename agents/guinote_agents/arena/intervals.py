"""95% intervals over deals. A deal's two hands are not independent, so it counts once."""

import math
from typing import Any

from numpy.typing import NDArray

from guinote_env.support.stopping import in_parts

Z = 1.959964
_AT_ONCE = 2**20  # values, which bounds the memory
_FEW_VALUES: dict[float, float] = {1: 12.706, 2: 4.303}


def student(freedom: float) -> float:
    """The 97.5% point of Student's t, by its series in 1 / freedom: within 1% from 3 on."""
    series = Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.5895 / freedom**4
    return _FEW_VALUES.get(freedom, series)


def proportion_interval(values: NDArray[Any]) -> tuple[float, float]:
    """For a mean of values from 0 to 1."""
    return interval_from_sums(len(values), values.sum(), (values**2).sum())


def interval_from_sums(count: float, total: float, squares: float) -> tuple[float, float]:
    """The same, from the sum of the values and of their squares.

    As in Agresti and Coull's interval, about two deals lost and two won are added. That keeps it
    honest when there are few deals, or when all came out alike.
    """
    size = count + Z**2
    centre = (total + Z**2 / 2) / size
    variance = (squares + Z**2 / 2) / size - centre**2
    margin = student(size - 1) * math.sqrt(variance / size)
    return max(0.0, float(centre - margin)), min(1.0, float(centre + margin))


def mean_interval(values: NDArray[Any], unseen: float = 0.0) -> tuple[float, float] | None:
    """Student's interval. None for a single value, and for no spread at all.

    Values that are mostly alike may miss the rare ones that differ. So as for a proportion, the
    spread counts about four more values, each `unseen` away from the mean.
    """
    if (count := len(values)) < 2 or (not unseen and values.min() == values.max()):
        return None
    mean, added = values.mean(), Z**2 if unseen else 0
    squares = sum(((values[part] - mean) ** 2).sum() for part in in_parts(count, _AT_ONCE))
    freedom = count + added - 1
    margin = student(freedom) * math.sqrt((squares + added * unseen**2) / freedom / count)
    return float(mean - margin), float(mean + margin)
