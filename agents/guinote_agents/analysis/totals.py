"""What one player loses, over all his hands."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from guinote_agents.analysis.verdicts import MARKS, HandReview, Verdict
from guinote_agents.arena.intervals import mean_interval
from guinote_env import Record, View
from guinote_env.support.errors import printable
from guinote_env.text.language import tr
from guinote_env.text.spelling import plain

# Each of the two divides all his decisions. The texts are their rows' names.
PHASES = {
    "early": "first half of the draw",
    "late": "second half of the draw",
    "arrastre": "arrastre",
    "vuelta": "vuelta",
}
KINDS = {
    "lead": "leading, in the draw",
    "follow": "following, in the draw",
    "cante": "cantes",
    "exchange": "the exchange",
    "arrastre": "cards in the arrastre",
    "declare": "declaring",
}
_COSTLIEST = 3


class Loss(NamedTuple):
    """A part of what he loses.

    Attributes:
        decisions: How many he made there, in all his hands.
        mean: The chance of winning that they lose in a hand, from 0 to 1.
        margin: Half the width of its 95% interval over hands, or None with one hand.
    """

    decisions: int
    mean: float
    margin: float | None


@dataclass(frozen=True)
class CostlyHand:
    """One of his hands.

    Attributes:
        record: The record's place in its source, from 0.
        hand: The hand's place in that record, from 0.
        loss: The sum of the losses of his marked decisions in it.
        margin: Half the width of that sum's 95% interval.
        worst: His costliest decision there.
    """

    record: int
    hand: int
    loss: float
    margin: float
    worst: Verdict


def phase_of(view: View) -> str:
    if view.vuelta or not view.stock:
        return "vuelta" if view.vuelta else "arrastre"
    drawn = view.rules.players * sum(event.kind == "trick" for event in view.history)
    return "early" if drawn < view.stock else "late"


def kind_of(verdict: Verdict) -> str:
    """An announcement's, if it was made or should have been, or if no card could be played."""
    view = verdict.view
    at_issue = view.legal_actions if verdict.action == "pass" else []
    for action in (verdict.appraisal.best, verdict.action, *at_issue):
        if action in ("exchange", "declare"):
            return action
        if action == "ask" or action.startswith("sing"):
            return "cante"
    return "arrastre" if not view.stock else "follow" if view.trick else "lead"


def seats_of(player: str, record: Record) -> list[int]:
    """Letter case and accents do not matter. A one-seat record without names is anybody's own."""
    if record.seat is not None and record.players[record.seat] == f"seat {record.seat}":
        return [record.seat]
    known = range(record.rules.players) if record.seat is None else [record.seat]
    wanted = plain(player).split()
    return [seat for seat in known if plain(record.players[seat]).split() == wanted]


class Totals:
    """What a player loses against the best actions. `review_player` makes it.

    Args:
        player: His name.

    Attributes:
        player: His name.
        costliest: The three hands whose marked decisions lost most, each a `CostlyHand`.
    """

    def __init__(self, player: str) -> None:
        self.player = player
        self.costliest: list[CostlyHand] = []
        self._losses: list[defaultdict[tuple[str, str], float]] = []  # by hand
        self._decisions = Counter[tuple[str, str]]()
        self._seen: set[int] = set()

    def add(
        self, record: int, hand: int, seats: Sequence[HandReview], losses: Sequence[float]
    ) -> None:
        """Count a hand, once however often it comes. Several seats of his in it are averaged.

        Args:
            record: The record's place in its source.
            hand: The hand's place in that record.
            seats: Its review for each of his seats.
            losses: One for each of their verdicts, in order.
        """
        verdicts = [verdict for each in seats for verdict in each.verdicts]
        identity = hash(tuple((each.view, each.action) for each in verdicts))
        if not verdicts or identity in self._seen:
            return
        self._seen.add(identity)
        lost = defaultdict[tuple[str, str], float](float)
        self._losses.append(lost)
        for verdict, loss in zip(verdicts, losses, strict=True):
            phase, kind = phase_of(verdict.view), kind_of(verdict)
            for part in (("all", ""), ("phase", phase), ("kind", kind)):
                lost[part] += loss / len(seats)
                self._decisions[part] += 1
        for mistakes in filter(None, (each.mistakes for each in seats)):
            loss = sum(each.played.loss for each in mistakes)
            margin = math.hypot(*(each.played.loss_margin for each in mistakes))
            worst = max(mistakes, key=lambda each: each.played.loss)
            self.costliest.append(CostlyHand(record, hand, loss, margin, worst))
        self.costliest = sorted(self.costliest, key=lambda each: -each.loss)[:_COSTLIEST]

    @property
    def hands(self) -> int:
        """How many different hands he had a choice in."""
        return len(self._losses)

    @property
    def loss(self) -> Loss:
        """All that he loses in a hand."""
        return self._loss("all", "")

    @property
    def by_phase(self) -> dict[str, Loss]:
        """For "early" and "late" in the first deal's draw, its "arrastre", and the "vuelta"."""
        return {phase: self._loss("phase", phase) for phase in PHASES}

    @property
    def by_kind(self) -> dict[str, Loss]:
        """For "lead", "follow", "cante", "exchange", "arrastre" and "declare"."""
        return {kind: self._loss("kind", kind) for kind in KINDS}

    def _loss(self, table: str, row: str) -> Loss:
        losses = np.array([each[table, row] for each in self._losses] or [0], float)
        # Most hands lose nothing in a part, so a few of them may hold none of its rare mistakes.
        interval = mean_interval(losses, unseen=MARKS["mistake"])
        margin = None if interval is None else (interval[1] - interval[0]) / 2
        return Loss(self._decisions[table, row], float(losses.mean()), margin)

    def to_dict(self) -> dict[str, Any]:
        """Every figure, for JSON."""
        fields = {"player": self.player, "hands": self.hands, "loss": self.loss._asdict()}
        for name, parts in (("by_phase", self.by_phase), ("by_kind", self.by_kind)):
            fields[name] = {part: loss._asdict() for part, loss in parts.items()}
        costliest = [vars(each) | {"worst": each.worst.to_dict()} for each in self.costliest]
        return fields | {"costliest": costliest}

    def __str__(self) -> str:
        lines = [heading_of(self)]
        for table in tables_of(self):
            lines += ["", *(f"{name:<30}{count:>12}{loss:>18}" for name, count, loss in table)]
        if self.costliest:
            lines += ["", tr("The costliest hands")]
        for each in self.costliest:
            lines += [f"  {cost_of(each)}", *(f"    {line}" for line in each.worst.lines())]
        return "\n".join(lines)


def heading_of(totals: Totals) -> str:
    message = "{player} loses {loss} points of chance a hand. Hands: {hands}"
    player, loss = printable(totals.player), _in_points(totals.loss)
    return tr(message, player=player, loss=loss, hands=totals.hands)


def tables_of(totals: Totals) -> Iterator[list[tuple[str, str, str]]]:
    """Rows of text, with a heading first."""
    for title, names, parts in (
        (tr("By phase"), PHASES, totals.by_phase),
        (tr("By kind of decision"), KINDS, totals.by_kind),
    ):
        rows = [
            (tr(names[part]), str(each.decisions), _in_points(each)) for part, each in parts.items()
        ]
        yield [(title, tr("decisions"), tr("loss a hand")), *rows]


def cost_of(hand: CostlyHand) -> str:
    message = (
        "Record {record}, hand {hand}: its mistakes lose {loss:.0f} ± {margin:.0f} points."
        " The worst:"
    )
    loss, margin = 100 * hand.loss, 100 * hand.margin
    return tr(message, record=hand.record + 1, hand=hand.hand + 1, loss=loss, margin=margin)


def _in_points(loss: Loss) -> str:
    if not loss.decisions:
        return "-"
    margin = "?" if loss.margin is None else f"{100 * loss.margin:.1f}"
    return f"{100 * loss.mean:z.1f} ± {margin}".replace(".", tr("."))
