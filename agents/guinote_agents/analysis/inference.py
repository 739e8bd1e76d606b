"""Where one seat believes the cards are that it cannot see."""

from dataclasses import dataclass

import numpy as np

from guinote_agents.analysis.appraisal import MEASURING, key_for
from guinote_agents.analysis.graph import SEAT_COLOURS, label
from guinote_agents.policy.belief import Holders
from guinote_agents.search.beliefs import believed_candidates, weigh
from guinote_agents.search.expert import BELIEVER
from guinote_agents.specs import PolicySource, policy_from
from guinote_env import ACTION_NAMES, Game, GuinoteError, Picture, View, observation_fields
from guinote_env.lowlevel import CARDS, RANKS, derive, state_of
from guinote_env.pictures.deck import card_svg
from guinote_env.pictures.picture import Drawing
from guinote_env.support.errors import brief, whole_number

_MAX_WORLDS = 10**5
_WEIGHING_EFFORT, _FEWEST = 20, 0.05  # for each world, as in a trial
_CARD, _COLUMN, _LINE, _TOP = 52, 60, 15, 30


@dataclass(frozen=True)
class Belief:
    """The result of `infer`: where the unseen cards may be. It shows itself in a notebook.

    Attributes:
        view: The view that it was inferred from.
        holders: For each unseen card, the chance that each other seat holds it. What a card's
            chances lack of 1 is its chance of being in the stock.
    """

    view: View
    holders: Holders  # what a card's chances lack of 1 is the stock's

    def draw(self) -> Picture:
        """Draw a row for each suit, with each other seat's chance of holding each card."""
        seats = [seat for seat in range(self.view.rules.players) if seat != self.view.seat]
        suits = [
            [card for card in ACTION_NAMES[first : first + RANKS] if card in self.holders]
            for first in range(0, CARDS, RANKS)
        ]
        rows, height = [cards for cards in suits if cards], 94 + _LINE * len(seats)
        parts = ['<rect width="100%" height="100%" fill="#fff"/>']
        for index, seat in enumerate(seats):
            parts.append(label(4 + 64 * index, 18, f"● seat {seat}", "start", SEAT_COLOURS[seat]))
        for row, cards in enumerate(rows):
            for column, card in enumerate(cards):
                parts += self._card(card, (column + 0.5) * _COLUMN, _TOP + row * height)
        width = _COLUMN * max([4, *map(len, rows)])
        return Picture(Drawing(width, _TOP + len(rows) * height, "".join(parts)))

    def _card(self, card: str, x: float, top: float) -> list[str]:
        parts = [card_svg(card, x, top + 42, _CARD)]
        for line, (seat, chance) in enumerate(sorted(self.holders[card].items())):
            y = top + 86 + _LINE * line
            parts.append(
                f'<rect x="{x - _CARD / 2}" y="{y}" width="{_CARD * chance:.1f}" height="13"'
                f' fill="{SEAT_COLOURS[seat]}" opacity=".5"/>'
            )
            parts.append(label(x, y + 11, f"{chance:.0%}", colour="#222"))
        return parts

    def _repr_svg_(self) -> str:
        return self.draw().svg


def infer(
    view: View, *, policy: PolicySource = "policy", worlds: int = 4000, seed: int = 0
) -> Belief:
    """Estimate who holds the cards that a seat cannot see.

    It guesses many deals, and weighs each by how likely the latest plays would have been in it.

    Args:
        view: Any seat's view.
        policy: How the other seats are assumed to play, as in `appraise`.
        worlds: How many deals to guess, up to 100,000.
        seed: Decides those guesses.

    Returns:
        Each unseen card's chance of being in each other hand.

    Raises:
        GuinoteError: The policy is not for this table.
    """
    if not isinstance(view, View):
        raise GuinoteError(f"infer takes game.view(seat), not {brief(view)}")
    model = policy_from(policy).for_players(view.rules.players)
    model.probabilities(Game(view.rules, 0).view(0))  # refuses a table that it is not for
    size, key = whole_number("worlds", worlds, 1, _MAX_WORLDS), key_for(view, seed, MEASURING)
    believer = BELIEVER.for_players(view.rules.players)
    candidates = believed_candidates(believer, state_of(view), size, derive(key, 0))
    effort, fewest = _WEIGHING_EFFORT * size, _FEWEST * size
    weights = weigh(model, candidates, view.seat, derive(key, 1), effort, fewest)
    hands = candidates.worlds["hands"]
    unseen = np.flatnonzero(view.observation(1)[observation_fields(1)["unseen"]])
    seats = [seat for seat in range(view.rules.players) if seat != view.seat]
    holders = {
        ACTION_NAMES[card]: {
            seat: float(np.average(hands[:, seat] >> card & 1, weights=weights)) for seat in seats
        }
        for card in unseen.tolist()
    }
    return Belief(view, holders)
