"""95% intervals over deals. A deal's two hands are not independent, so it counts once."""

import math
from typing import Any

from numpy.typing import NDArray

from guinote_env.support.stopping import in_parts

_Z = 1.959964
_AT_ONCE = 2**20  # values, which bounds the memory
_FEW_VALUES: dict[float, float] = {1: 12.706, 2: 4.303}


def _student(freedom: float) -> float:
    """The 97.5% point of Student's t, by its series in 1 / freedom: within 1% from 3 on."""
    series = _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.5895 / freedom**4
    return _FEW_VALUES.get(freedom, series)


def proportion_interval(values: NDArray[Any]) -> tuple[float, float]:
    """For a mean of values from 0 to 1."""
    return interval_from_sums(len(values), values.sum(), (values**2).sum())


def interval_from_sums(count: float, total: float, squares: float) -> tuple[float, float]:
    """The same, from the sum of the values and of their squares.

    As in Agresti and Coull's interval, about two deals lost and two won are added. That keeps it
    honest when there are few deals, or when all came out alike.
    """
    size = count + _Z**2
    centre = (total + _Z**2 / 2) / size
    variance = (squares + _Z**2 / 2) / size - centre**2
    margin = _student(size - 1) * math.sqrt(variance / size)
    return max(0.0, float(centre - margin)), min(1.0, float(centre + margin))


def mean_interval(values: NDArray[Any]) -> tuple[float, float] | None:
    """Student's interval. None for a single value."""
    if (count := len(values)) < 2:
        return None
    mean = values.mean()
    squares = sum(((values[part] - mean) ** 2).sum() for part in in_parts(count, _AT_ONCE))
    margin = _student(count - 1) * math.sqrt(squares / (count - 1)) / math.sqrt(count)
    return float(mean - margin), float(mean + margin)
