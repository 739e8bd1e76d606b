"""How a policy plays its network's logits: the best one, at a temperature, or like a beginner."""

from dataclasses import asdict, dataclass
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np

from guinote_agents.policy.file import MAX_TEMPERATURE, MIN_TEMPERATURE, PolicyHeader
from guinote_env import GuinoteError, observation_fields
from guinote_env.lowlevel import ACTIONS, ASK, EXCHANGE, POINTS
from guinote_env.support.errors import brief, one_of

PLAYS = ("best", "sample")
EXCLUDED = -1e9  # the logit of an action that the policy never takes

_FIELDS = observation_fields(1)
_IS_AS_OR_TRES = (POINTS >= 10).astype(float).tolist()
_SUITLESS_PRIORITIES = [
    {EXCHANGE: 3.0, ASK: -1.0}.get(each, 0.0) for each in range(EXCHANGE, ACTIONS)
]


@dataclass(frozen=True)
class Style:
    """A spec's options. None leaves a file's own setting."""

    plays: str | None = None
    temperature: float | None = None
    beginner: bool | None = None

    def __post_init__(self) -> None:
        if self.plays is not None:
            one_of("plays", self.plays, PLAYS)
        if not isinstance(self.beginner, bool | None):
            raise GuinoteError(f"beginner must be true or false, not {brief(self.beginner)}")
        if (temperature := self.temperature) is None:
            return
        is_number = isinstance(temperature, Real) and not isinstance(temperature, bool)
        if not is_number or (temperature and not MIN_TEMPERATURE <= temperature <= MAX_TEMPERATURE):
            raise GuinoteError(
                f"temperature must be 0, for the best play, or a number from {MIN_TEMPERATURE} to"
                f" {MAX_TEMPERATURE:,}, not {brief(temperature)}"
            )
        if self.plays not in (None, PLAYS[bool(temperature)]):
            raise GuinoteError(f"temperature {temperature} does not play {self.plays}: drop one")

    def __str__(self) -> str:
        """As it follows a name, like ":temperature=3"."""
        given = [f"{name}={value}" for name, value in asdict(self).items() if value is not None]
        return f":{','.join(given).lower()}" if given else ""

    def applied_to(self, header: PolicyHeader) -> PolicyHeader:
        changes: dict[str, Any] = {} if self.plays is None else {"plays": self.plays}
        if self.temperature is not None:
            changes["plays"] = PLAYS[bool(self.temperature)]
            changes["temperature"] = None if self.temperature in (0, 1) else float(self.temperature)
        if self.beginner is not None:
            changes["beginner"] = self.beginner or None
        return header.model_copy(update=changes)


def styled(logits: Any, observations: Any, header: PolicyHeader, arrays: ModuleType = np) -> Any:
    """The logits that a policy plays by, from its network's. Both have `EXCLUDED` as their mask.

    `arrays` may be torch, to trace this into an ONNX model.
    """
    allowed = logits > EXCLUDED
    if header.beginner:
        priorities = arrays.where(allowed, _beginners_priorities(observations, arrays), EXCLUDED)
        allowed = priorities == arrays.amax(priorities, axis=1, keepdims=True)
    return arrays.where(allowed, logits / (header.temperature or 1.0), EXCLUDED)


def _beginners_priorities(observations: Any, arrays: ModuleType) -> Any:
    """The exchange, the 40, a 20, the rest, and last to ask or to throw away an as or a tres."""
    winning, best_seat, trump = (
        observations[:, _FIELDS[name]] for name in ("winning", "best_seat", "trump")
    )
    is_a_rivals, device = best_seat[:, 1:2] + best_seat[:, 3:4], observations.device
    cards = is_a_rivals * (winning - 1) * arrays.asarray(_IS_AS_OR_TRES, device=device)
    suitless = arrays.ones_like(is_a_rivals) * arrays.asarray(_SUITLESS_PRIORITIES, device=device)
    return arrays.concat([cards, 1 + trump, suitless], axis=1)
