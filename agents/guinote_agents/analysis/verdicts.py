"""What a review found: each decision's verdict, and each hand's account of luck and play."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from guinote_agents.analysis.appraisal import Appraisal, Option
from guinote_agents.analysis.reasons import Reason
from guinote_env import Picture, View, draw
from guinote_env.lowlevel import state_of
from guinote_env.text.language import tr
from guinote_env.text.names import spoken

# The least loss for each mark. It must also be larger than its own margin.
MARKS = {"blunder": 0.20, "mistake": 0.08, "inaccuracy": 0.03}


@dataclass(frozen=True)
class Verdict:
    turn: int  # its place in the hand's actions
    view: View
    action: str
    appraisal: Appraisal
    reasons: tuple[Reason, ...] = ()  # for a mark: what the best action changes

    @property
    def played(self) -> Option:
        return self.appraisal.options[self.action]

    @property
    def mark(self) -> str | None:
        loss, margin = self.played.loss, self.played.loss_margin
        return next((mark for mark in MARKS if loss >= MARKS[mark] and loss > margin), None)

    @property
    def trick(self) -> int:
        """Within its deal, from 0."""
        return state_of(self.view)["tricks_done"].item()

    def chance_of(self, side: int, action: str) -> float:
        chance = self.appraisal.options[action].chance
        return chance if side == self.view.seat % 2 else 1 - chance

    def draw(self, *, probabilities: bool = False) -> Picture:
        """The seat's view, with each action's chance of winning or the policy's probability."""
        options = self.appraisal.options
        priors = {name: each.probability for name, each in options.items()}
        return draw(self.view, priors if probabilities else self.appraisal.chances, self.action)

    def to_dict(self) -> dict[str, Any]:
        where = {"turn": self.turn, "vuelta": self.view.vuelta, "trick": self.trick}
        what = {"seat": self.view.seat, "action": self.action, "mark": self.mark}
        reasons = [asdict(reason) for reason in self.reasons]
        return where | what | asdict(self.appraisal) | {"reasons": reasons}

    def lines(self) -> list[str]:
        """The verdict, and under it the reasons."""
        if not self.reasons:
            return [str(self)]
        opening = tr("With {best}, on average:", best=spoken(self.appraisal.best))
        return [str(self), f"  {opening}", *(f"  - {reason}" for reason in self.reasons)]

    def __str__(self) -> str:
        stage = tr("trick {number}, seat {seat}", number=self.trick + 1, seat=self.view.seat)
        stage = f"vuelta, {stage}" if self.view.vuelta else stage
        text = f"{stage}: {spoken(self.action)}, {self.played.chance:.0%}"
        if self.mark is None:
            return text
        message = "{mark}: {best} gives {chance:.0%} (loss {loss:.0f} ± {margin:.0f} points)"
        best, mark = self.appraisal.best, tr(self.mark).capitalize()
        return f"{text}. " + tr(
            message,
            mark=mark,
            best=spoken(best),
            chance=self.appraisal.chances[best],
            loss=100 * self.played.loss,
            margin=100 * self.played.loss_margin,
        )


class Account(NamedTuple):
    """Parts of a hand's result. With an even chance of 0.5, the first four add up to the result."""

    deal: float
    our_play: float
    their_play: float
    luck: float
    play_margin: float

    def __str__(self) -> str:
        deal, ours, theirs, luck, margin = (round(100 * each) for each in self)
        message = (
            "the deal {deal:+}, our play {ours:+}, their play {theirs:+}, later luck {luck:+}"
            " (play is known to ± {margin})"
        )
        return tr(message, deal=deal, ours=ours, theirs=theirs, luck=luck, margin=margin)


@dataclass(frozen=True)
class HandReview:
    side: int  # whose "our" it is
    winner: int | None
    points: tuple[int, int]
    verdicts: tuple[Verdict, ...]
    dealt: float | None = None  # the chance with both partners' cards, where both are known

    @property
    def mistakes(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.mark]

    @property
    def account(self) -> Account:
        ours = [each for each in self.verdicts if each.view.seat % 2 == self.side]
        theirs = [each for each in self.verdicts if each.view.seat % 2 != self.side]
        start = ours[0].chance_of(self.side, ours[0].appraisal.best) if ours else 0.5
        start = start if self.dealt is None else self.dealt
        result = ours[-1].played.chance if ours else start
        if self.winner is not None:
            result = float(self.winner == self.side)
        lost, given = _total_loss(ours), _total_loss(theirs)
        margin = math.hypot(*(each.played.loss_margin for each in self.verdicts))
        return Account(start - 0.5, -lost, given, result - start + lost - given, margin)

    @property
    def outcome(self) -> str:
        points = tr("{first} to {second}", first=self.points[0], second=self.points[1])
        if self.winner is None:
            return tr("unfinished at {points}", points=points)
        return tr("side {side} won, {points}", side=self.winner, points=points)

    def summary(self, number: int) -> tuple[str, str]:
        """Its title as the hand of that number, and its account."""
        message = "For side {side}, in points of chance: {account}"
        title = tr("Hand {number}: {outcome}", number=number, outcome=self.outcome)
        return title, tr(message, side=self.side, account=self.account)

    def to_dict(self) -> dict[str, Any]:
        result = {"winner": self.winner, "points": self.points, "account": self.account._asdict()}
        return result | {"decisions": [verdict.to_dict() for verdict in self.verdicts]}


def _total_loss(verdicts: Sequence[Verdict]) -> float:
    return sum(each.played.loss for each in verdicts)
