"""What lies open on the table, which a game and a view both tell."""

from typing import Self

from guinote_env.engine.state import NONE, States, states_from
from guinote_env.game.rules import Rules, rules_of
from guinote_env.text.names import CARD_NAMES, SUIT_LETTERS


class Position:
    """What lies open on the table, which a `Game` and a `View` both tell."""

    __slots__ = ("_rules", "_state")
    _state: States
    _rules: Rules | None

    @classmethod
    def _of(cls, states: States, row: int = 0, rules: Rules | None = None) -> Self:
        made = cls.__new__(cls)
        made._state, made._rules = states_from(states[row : row + 1].tobytes()), rules
        return made

    def _optional(self, field: str) -> int | None:
        value = self._state[field].item()
        return None if value == NONE else value

    @property
    def rules(self) -> Rules:
        """The rules that the hand is played by."""
        if self._rules is None:
            self._rules = rules_of(self._state)
        return self._rules

    @property
    def to_move(self) -> int | None:
        """The seat whose turn it is, or None when the hand is over."""
        return self._optional("mover")

    @property
    def winner(self) -> int | None:
        """The side that won, or None while the hand goes on."""
        return self._optional("winner")

    @property
    def points(self) -> tuple[int, int]:
        """The points of side 0 and side 1, with those carried into a vuelta."""
        first, second = self._state["points"][0].tolist()
        return first, second

    @property
    def leader(self) -> int:
        """The seat that led the hand's first trick."""
        return self._state["first_leader"].item()

    @property
    def trump(self) -> str:
        """The trump suit's letter: "O", "C", "E" or "B"."""
        return SUIT_LETTERS[self._state["trump"].item()]

    @property
    def face_up(self) -> str | None:
        """The card under the stock, or None once it is drawn."""
        card = self._optional("face_up")
        return None if card is None else CARD_NAMES[card]

    @property
    def stock(self) -> int:
        """How many cards are left to draw, the face-up one included. 0 in the arrastre."""
        return self._state["stock"].item()

    @property
    def trick(self) -> tuple[str, ...]:
        """The cards of the open trick, in order of play."""
        return tuple(CARD_NAMES[card] for card in self._state["trick"][0].tolist() if card != NONE)

    @property
    def vuelta(self) -> bool:
        """Whether this is the hand's second deal, played when the first did not decide it."""
        return bool(self._state["vuelta"].item())
