"""What a better action changes, measured in the worlds that showed it to be better."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.analysis.appraisal import with_margin
from guinote_agents.search.trial import Trial
from guinote_env import View
from guinote_env.lowlevel import (
    CARDS,
    DEALT,
    EXCHANGE,
    POINTS,
    SING,
    TRICK_WON,
    Ints,
    States,
    cante_points,
    logged_action,
    split_entry,
    state_of,
)
from guinote_env.text.language import tr
from guinote_env.text.names import action_number


class _Effect(NamedTuple):
    least: float  # change that is worth telling, and negative where less is better
    text: str


EFFECTS = {
    "trick": _Effect(0.2, "the side wins this trick {best:.0%} of the time, not {played:.0%}"),
    "given": _Effect(-2, "points that the rivals take in this trick: {best:.0f}, not {played:.0f}"),
    "cantes": _Effect(3, "points that the side goes on to sing: {best:.0f}, not {played:.0f}"),
    "their_cantes": _Effect(
        -3, "points that the rivals go on to sing: {best:.0f}, not {played:.0f}"
    ),
    "last_trick": _Effect(
        0.1, "the side wins the last trick {best:.0%} of the time, not {played:.0%}"
    ),
    "points": _Effect(3, "the side ends the deal with {best:.0f} points, not {played:.0f}"),
}
# Six are tried, so each must pass a wider margin than its own: Bonferroni's 2.64 errors for 1.96.
_CAUTION = 1.35
_LARGE_CHANGE = 40  # points, as one more world might show


@dataclass(frozen=True)
class Reason:
    """One thing that the best action changes for the mover's side.

    Attributes:
        kind: "trick", "given", "cantes", "their_cantes", "last_trick" or "points".
        best: Its mean over the worlds after the best action.
        played: The same after the action that was played.
        margin: Half the width of the 95% interval of their difference.
    """

    kind: str
    best: float
    played: float
    margin: float

    def __str__(self) -> str:
        return tr(EFFECTS[self.kind].text, best=self.best, played=self.played)


def reasons_for(trial: Trial, view: View, best: str, played: str) -> tuple[Reason, ...]:
    """Only changes for the better, which are both large and beyond chance."""
    better, worse = (
        effects_in(trial.play_to_the_end(action_number(each)), view) for each in (best, played)
    )
    found = []
    for kind, (least, _) in EFFECTS.items():
        scale = _LARGE_CHANGE if abs(least) > 1 else 1  # `with_margin` takes figures up to 1
        scaled = with_margin(trial, trial.estimate((better[kind] - worse[kind]) / scale))
        change, margin = scale * scaled.mean, scale * scaled.margin
        if change / least >= 1 and abs(change) > _CAUTION * margin:
            found.append(
                Reason(kind, float(better[kind].mean()), float(worse[kind].mean()), margin)
            )
    return tuple(found)


def effects_in(ends: States, view: View) -> dict[str, NDArray[np.float64]]:
    """By world, from the logs of lines that go on from the view to the end of its deal."""
    start, side = state_of(view)[0], view.seat % 2
    since = int(start["log_length"])
    seats, codes = _in_python(split_entry)(ends["log"][:, since:])
    is_logged = np.arange(since, ends["log"].shape[1]) < ends["log_length"][:, None]
    is_ours = seats % 2 == side
    is_trick = is_logged & (codes == TRICK_WON)
    number = is_trick.cumsum(axis=1)
    is_first, is_last = (
        is_trick & (number == each)
        for each in (1, view.rules.deck // view.rules.players - start["tricks_done"])
    )
    in_first = is_logged & (number == 0) & (codes < CARDS)
    at_stake = start["trick_points"] + (POINTS[codes % CARDS] * in_first).sum(axis=1)
    sung = _cante_points(view)[codes] * is_logged
    effects = {
        "trick": (is_first & is_ours).any(axis=1),
        "given": at_stake * (is_first & ~is_ours).any(axis=1),
        "cantes": (sung * is_ours).sum(axis=1),
        "their_cantes": (sung * ~is_ours).sum(axis=1),
        "last_trick": (is_last & is_ours).any(axis=1),
        "points": ends["points"][:, side],
    }
    return {kind: values.astype(np.float64) for kind, values in effects.items()}


def _cante_points(view: View) -> Ints:
    """By a log's code."""
    state, points = state_of(view).view(np.recarray)[0], np.zeros(DEALT + 1, np.int64)
    for code in range(len(points)):
        if SING <= (action := _in_python(logged_action)(code)) < EXCHANGE:
            points[code] = _in_python(cante_points)(state, action - SING)
    return points


def _in_python(kernel: Any) -> Any:
    """The engine's own function, uncompiled, so that it takes arrays too."""
    return kernel.py_func
