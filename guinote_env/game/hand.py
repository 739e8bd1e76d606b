"""One hand of Guiñote, its vuelta included."""

from collections.abc import Sequence
from typing import Self, TypeAlias

from guinote_env.engine import single
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.knowledge import erase
from guinote_env.engine.state import States, new_states, states_from
from guinote_env.game.position import Position
from guinote_env.game.rules import Rules, blank_states, rules_from
from guinote_env.game.view import View
from guinote_env.pictures.table import table_svg
from guinote_env.support.errors import GuinoteError, IllegalAction, brief, whole_number
from guinote_env.support.seeds import key_from
from guinote_env.text.names import ACTION_NAMES, CARD_NAMES, action_number, names_in, read_deal
from guinote_env.text.refusal import refusal
from guinote_env.text.render import describe

Deals: TypeAlias = Sequence[Sequence[str]]


def set_deals(hand: States, deals: Deals) -> None:
    """Put a given first deal, and maybe the vuelta's, in place of the shuffled ones."""
    if isinstance(deals, str) or not hasattr(deals, "__len__") or len(deals) not in (1, 2):
        raise GuinoteError(
            f"deals must be [first] or [first, vuelta], each a list of cards, not {brief(deals)}"
        )
    deck = hand["deck"].item()
    for index, deal in enumerate(deals):
        hand["deals"][0, index, :deck] = read_deal(deal, deck)


class Game(Position):
    """A hand with all its cards. Give players a `view`, never the game.

    `deals` fixes the order of the deck for the first deal and, if there are two, for the vuelta.
    Whatever it leaves open is shuffled from `seed`.
    """

    __slots__ = ()

    def __init__(
        self,
        rules: Rules | None = None,
        seed: int | None = None,
        *,
        deals: Deals | None = None,
        leader: int = 0,
    ) -> None:
        self._rules = rules_from(rules)
        self._state = blank_states(self._rules)
        single.shuffle(self._state, key_from(seed), 0)
        if deals is not None:
            set_deals(self._state, deals)
        single.start(self._state, whole_number("leader", leader, 0, self._rules.players - 1))

    @classmethod
    def _of(cls, states: States, row: int = 0, rules: Rules | None = None) -> Self:
        game = cls.__new__(cls)
        game._state, game._rules = states_from(states[row : row + 1].tobytes()), rules
        return game

    def legal_actions(self) -> list[str]:
        return names_in(self._state["legal"].item())

    def apply(self, action: str | int) -> None:
        """Make the mover's action, given by name or number, or raise IllegalAction."""
        self._apply(action)

    def _apply(self, action: str | int) -> int:
        """Return the next mover, or NONE."""
        try:
            number = (
                action if type(action) is int and 0 <= action < ACTIONS else action_number(action)
            )
        except IllegalAction:
            raise refusal(self._state, 0, action) from None
        mover = single.try_action(self._state, number)
        if mover == single.REFUSED:
            raise refusal(self._state, 0, number)
        return mover

    def view(self, seat: int) -> View:
        """All that this seat knows, and nothing else."""
        erased = new_states(1)
        erase(self._state, 0, whole_number("seat", seat, 0, self.rules.players - 1), erased, 0)
        return View._of(erased, 0, self._rules)

    @property
    def deals(self) -> list[list[str]]:
        """The order of the deck in the first deal and in the vuelta, should there be one."""
        orders = self._state["deals"][0, :, : self.rules.deck].tolist()
        return [[CARD_NAMES[card] for card in order] for order in orders]

    @property
    def actions(self) -> list[str]:
        """The actions so far. With the rules, deals and leader, they replay the hand."""
        return [ACTION_NAMES[action] for action in single.chosen_actions(self._state)]

    def copy(self) -> Self:
        return self._of(self._state, 0, self._rules)

    __copy__ = copy

    def __getstate__(self) -> tuple[Rules, Deals, int, list[str]]:
        return self.rules, self.deals, self.leader, self.actions

    def __setstate__(self, stored: tuple[Rules, Deals, int, list[str]]) -> None:
        rules, deals, leader, actions = stored
        Game.__init__(self, rules, 0, deals=deals, leader=leader)
        for action in actions:
            self.apply(action)

    def __str__(self) -> str:
        return describe(self._state, range(self.rules.players))

    def _repr_svg_(self) -> str:
        return table_svg(self._state, range(self.rules.players)).element()

    def __repr__(self) -> str:
        return f"<Game to_move={self.to_move} points={self.points} winner={self.winner}>"
