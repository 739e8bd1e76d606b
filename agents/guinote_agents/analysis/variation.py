"""What would have followed another action."""

from dataclasses import dataclass
from typing import NamedTuple

from guinote_agents.analysis.graph import SEAT_COLOURS, label
from guinote_agents.specs import PolicySource, policy_from
from guinote_env import Game, GuinoteError, Match, Picture, Record, View
from guinote_env.batch.asking import fresh_copy
from guinote_env.pictures.deck import card_svg
from guinote_env.pictures.picture import Drawing
from guinote_env.support.errors import brief
from guinote_env.text.names import spoken

_CARD, _COLUMN, _ROW, _LEFT, _HEADING = 40, 48, 68, 50, 26


class _Trick(NamedTuple):
    cards: dict[int, str]  # by seat
    winner: int | None


@dataclass(frozen=True)
class Variation:
    """The result of `what_if`: one way that a hand could have gone. It shows itself in a notebook.

    Attributes:
        played: The hand as it was played.
        game: The hand with the other action, played to its end.
        turn: Where the two part, as a place in the hand's actions.
    """

    played: Game
    game: Game  # with the other action, played to its end
    turn: int

    def draw(self) -> Picture:
        """Draw both lines of play, with a column for each trick and its winning card framed."""
        before = Record(self.game).at(self.turn)
        first = sum(each.winner is not None for each in _tricks(before))
        height = _HEADING + _ROW * self.game.rules.players
        parts, width = ['<rect width="100%" height="100%" fill="#fff"/>'], 480
        for index, (game, heading) in enumerate(
            zip((self.played, self.game), self._headings(), strict=True)
        ):
            tricks = _tricks(game)[first:]
            parts.append(label(4, index * height + 17, heading, "start", "#222"))
            parts += _columns(tricks, game.rules.players, index * height + _HEADING)
            width = max(width, _LEFT + _COLUMN * len(tricks))
        return Picture(Drawing(width, 2 * height, "".join(parts)))

    def _headings(self) -> list[str]:
        headings = []
        for name, game in (("Played", self.played), ("Instead", self.game)):
            action = "".join(map(spoken, game.actions[self.turn : self.turn + 1])) or "nothing yet"
            state = "unfinished at" if game.winner is None else f"side {game.winner} wins,"
            headings.append(f"{name}: {action}, and {state} {game.points[0]} to {game.points[1]}")
        return headings

    def __str__(self) -> str:
        return "\n".join(self._headings())

    def _repr_svg_(self) -> str:
        return self.draw().svg


def what_if(
    source: Record | Game | Match,
    turn: int,
    action: str,
    *,
    hand: int = 0,
    policy: PolicySource = "policy",
    seed: int = 0,
) -> Variation:
    """Make another action at one turn of a hand, and play the rest out with the real cards.

    That is one line of play. `appraise` tells which action is better on average.

    Args:
        source: What was played, with every seat's cards.
        turn: The place in the hand's actions, from 0, of the action to replace.
        action: The action to make instead.
        hand: The hand's place in a match, from 0.
        policy: Who plays on in every seat, as in `appraise`.
        seed: For the policy's random choices.

    Returns:
        The hand as it was played, and as it would have gone.

    Raises:
        IllegalAction: The action was not legal at that turn.
        GuinoteError: The record holds only one seat's cards.
    """
    record = source if isinstance(source, Record) else Record(source)
    game, player = record.at(turn, hand), fresh_copy(policy_from(policy), seed)
    played = record.hands[hand]
    if isinstance(game, View) or isinstance(played, View):
        raise GuinoteError(
            f"{brief(record)} lacks the other seats' cards: give record.resume(seed), which guesses"
            " them, or compare the actions with appraise(record.at(turn))"
        )
    game.apply(action)
    while game.to_move is not None:
        game.apply(player.act(game.view(game.to_move)))
    return Variation(played, game, turn)


def _tricks(position: Game | View) -> list[_Trick]:
    view = position if isinstance(position, View) else position.view(0)
    tricks: list[_Trick] = []
    cards: dict[int, str] = {}
    for event in view.history:
        if event.kind == "play" and event.card:
            cards[event.seat] = event.card
        elif event.kind == "trick":
            tricks.append(_Trick(cards, event.seat))
            cards = {}
    return tricks + [_Trick(cards, None)] * bool(cards)


def _columns(tricks: list[_Trick], players: int, top: float) -> list[str]:
    parts = [
        label(4, top + (seat + 0.5) * _ROW + 4, f"seat {seat}", "start", SEAT_COLOURS[seat])
        for seat in range(players)
    ]
    for column, trick in enumerate(tricks):
        for seat, card in trick.cards.items():
            x, y = _LEFT + (column + 0.5) * _COLUMN, top + (seat + 0.5) * _ROW
            if seat == trick.winner:
                parts.append(
                    f'<rect x="{x - 23}" y="{y - 34}" width="46" height="68" rx="5"'
                    f' fill="{SEAT_COLOURS[seat]}"/>'
                )
            parts.append(card_svg(card, x, y, _CARD))
    return parts
