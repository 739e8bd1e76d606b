"""95% intervals over deals. A deal's two hands are not independent, so it counts once."""

import math
from typing import Any

from numpy.typing import NDArray

_Z = 1.959964
_FEW_VALUES: dict[float, float] = {1: 12.706, 2: 4.303}


def _student(freedom: float) -> float:
    """The 97.5% point of Student's t, by its series in 1 / freedom: within 1% from 3 on."""
    series = _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.5895 / freedom**4
    return _FEW_VALUES.get(freedom, series)


def proportion_interval(values: NDArray[Any]) -> tuple[float, float]:
    """For a mean of values from 0 to 1.

    As in Agresti and Coull's interval, about two deals lost and two won are added. That keeps it
    honest when there are few deals, or when all came out alike.
    """
    size = len(values) + _Z**2
    centre = (values.sum() + _Z**2 / 2) / size
    variance = ((values**2).sum() + _Z**2 / 2) / size - centre**2
    margin = _student(size - 1) * math.sqrt(variance / size)
    return max(0.0, float(centre - margin)), min(1.0, float(centre + margin))


def mean_interval(values: NDArray[Any]) -> tuple[float, float] | None:
    """Student's interval. None for a single value."""
    if len(values) < 2:
        return None
    margin = _student(len(values) - 1) * values.std(ddof=1) / math.sqrt(len(values))
    return float(values.mean() - margin), float(values.mean() + margin)
