"""One hand, its vuelta included: whole as a `Game`, and as one seat knows it, a `View`.

Each makes the other, by erasing cards or by sampling them, so they share this module.
"""

from collections.abc import Iterable, Sequence
from typing import Self, TypeAlias

import numpy as np

from guinote_env.engine import rows, single, worlds
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.knowledge import erase
from guinote_env.engine.observation_v1 import OBSERVATION_SIZE
from guinote_env.engine.state import Bytes, States, new_states
from guinote_env.game.events import Event, read_events
from guinote_env.game.observations import DEFAULT_VERSION, check_version
from guinote_env.game.position import Position
from guinote_env.game.rebuild import rebuild
from guinote_env.game.rules import Rules, blank_states, rules_from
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
    """One hand with all its cards, including its second deal (the vuelta) if it needs one.

    Give players a `view`, never the game. Even seats are side 0, and odd seats side 1.

    Args:
        rules: The table's rules. By default `Rules()`.
        seed: From 0 to 2**63 - 1. It shuffles whatever `deals` leaves open, alike in every release.
            None gives a random deal.
        deals: `[first]` or `[first, vuelta]`. Each lists the names of all the deck's cards, in
            order.
        leader: The seat that leads the first trick.

    Raises:
        GuinoteError: A deal is not an order of the deck, or the leader is not a seat.

    Examples:
        >>> from guinote_env import Game, Rules
        >>> game = Game(Rules(players=2), seed=7)
        >>> while game.to_move is not None:
        ...     game.apply(game.legal_actions()[0])
        >>> game.winner in (0, 1)
        True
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

    def legal_actions(self) -> list[str]:
        """The names of the actions that the seat to move may make. Empty when the hand is over."""
        return names_in(self._state["legal"].item())

    def apply(self, action: str | int) -> None:
        """Make an action for the seat to move.

        Args:
            action: Its name ("12C", or as people write it, "rey de copas") or its number.

        Raises:
            IllegalAction: The rules do not allow it now. The game has not changed.
        """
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

    def view(self, seat: int) -> "View":
        """All that one seat knows, and nothing else.

        Args:
            seat: From 0. It need not be the seat to move.

        Returns:
            A view of this moment, which later actions do not change.
        """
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
        """A game in the same position, which can be played on without changing this one."""
        return self._of(self._state, 0, self._rules)

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> Self:
        return self.copy()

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


def replayed(rules: Rules, deals: Deals, leader: int, actions: Iterable[str | int]) -> Game:
    game = Game(rules, 0, deals=deals, leader=leader)
    for action in actions:
        game.apply(action)
    return game


class View(Position):
    """What one seat knows: the only thing that an agent is given.

    It is immutable and hashable. Two are equal exactly when the seat has seen the same things.
    `Game.view` is the usual way to get one. The constructor rebuilds one from its history.

    Args:
        rules: The table's rules.
        seat: Whose view it is.
        history: The events that the seat saw, in order. Each is an `Event`, or a list without its
            empty fields, like `["play", 0, "12E"]`. Passes may be left out.

    Raises:
        GuinoteError: The history could not have happened under these rules.

    Examples:
        >>> from guinote_env import Game, View
        >>> view = Game(seed=7).view(0)
        >>> len(view.hand), view.observation().shape
        (6, (1008,))
        >>> View(view.rules, view.seat, view.history) == view
        True
    """

    __slots__ = ()

    def __init__(self, rules: Rules, seat: int, history: Sequence[Event]) -> None:
        self._state, self._rules = rebuild(rules, seat, history), rules

    @property
    def seat(self) -> int:
        """The seat whose view this is. Its side is `seat % 2`."""
        return self._state["seat"].item()

    @property
    def hand(self) -> tuple[str, ...]:
        """The names of the cards that this seat holds."""
        return tuple(names_in(self._state["hands"][0, self.seat]))

    @property
    def legal_actions(self) -> list[str]:
        """The names of the actions that this seat may make. Empty unless it is its turn."""
        return names_in(self._state["legal"].item())

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event that this seat saw, in order."""
        return read_events(self._state, self.seat)

    def observation(self, version: int = DEFAULT_VERSION) -> Bytes:
        """This view as the array that the environments give.

        Args:
            version: Of the observation's layout. `observation_fields` names its parts.

        Returns:
            Zeros and ones, as int8, of shape (1008,).
        """
        check_version(version)
        observations = np.empty((1, OBSERVATION_SIZE), np.int8)
        rows.observe_views(self._state, observations)
        return observations[0]

    def action_mask(self) -> Bytes:
        """An int8 array of shape (56,), with 1 for each legal action and 0 for the others."""
        masks = np.empty((1, ACTIONS), np.int8)
        rows.mask_views(self._state, masks)
        return masks[0]

    def sample_world(self, seed: int | None = None) -> Game:
        """Guess the hidden cards: draw uniformly from the games that give this same view.

        Args:
            seed: Decides the draw. None gives a random one.

        Returns:
            A game whose `view(seat)` equals this view.

        Raises:
            GuinoteError: No such game was found with this seed.
        """
        world = new_states(1)
        if not worlds.sample_world(self._state, 0, world, 0, key_from(seed)):
            raise GuinoteError("found no deal that agrees with this view: try another seed")
        return Game._of(world, 0, self._rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._state.tobytes() == other._state.tobytes()

    def __hash__(self) -> int:
        return hash(self._state.tobytes())

    def __str__(self) -> str:
        return describe(self._state, [self.seat])

    def _repr_svg_(self) -> str:
        return table_svg(self._state, [self.seat]).element()

    def __repr__(self) -> str:
        return f"<View seat={self.seat} hand={' '.join(self.hand)} trump={self.trump}>"
