"""What one seat knows: the only thing that an agent is given."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from guinote_env.engine import rows, worlds
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE
from guinote_env.engine.state import Bytes, States, new_states, states_from
from guinote_env.game.events import Event, read_events
from guinote_env.game.observations import DEFAULT_VERSION, check_version
from guinote_env.game.position import Position
from guinote_env.game.rebuild import rebuild
from guinote_env.game.rules import Rules
from guinote_env.pictures.table import table_svg
from guinote_env.support.errors import GuinoteError
from guinote_env.support.seeds import key_from
from guinote_env.text.names import names_in
from guinote_env.text.render import describe

if TYPE_CHECKING:
    from guinote_env.game.hand import Game


class View(Position):
    """An immutable snapshot. Two are equal exactly when the seat has seen the same things."""

    __slots__ = ()

    def __init__(self, rules: Rules, seat: int, history: Sequence[Event]) -> None:
        """Rebuild a view from its history. `Game.view` is the usual way to get one."""
        self._state, self._rules = rebuild(rules, seat, history), rules

    @classmethod
    def _of(cls, erased: States, row: int, rules: Rules | None = None) -> Self:
        view = cls.__new__(cls)
        view._state, view._rules = states_from(erased[row : row + 1].tobytes()), rules
        return view

    @property
    def seat(self) -> int:
        return self._state["seat"].item()

    @property
    def hand(self) -> tuple[str, ...]:
        return tuple(names_in(self._state["hands"][0, self.seat]))

    @property
    def legal_actions(self) -> list[str]:
        """Empty unless it is this seat's turn."""
        return names_in(self._state["legal"].item())

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event that this seat saw, in order."""
        return read_events(self._state, self.seat)

    def observation(self, version: int = DEFAULT_VERSION) -> Bytes:
        return Views._of(self._state).observations(version)[0]

    def action_mask(self) -> Bytes:
        return Views._of(self._state).action_masks()[0]

    def sample_world(self, seed: int | None = None) -> "Game":
        """A game drawn uniformly from those that this seat cannot tell from the real one."""
        from guinote_env.game.hand import Game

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


class Views:
    """Many views in one array, as `act_batch` gets them."""

    __slots__ = ("_states",)

    def __init__(self, views: Sequence[View]) -> None:
        self._states = states_from(b"".join(view._state.tobytes() for view in views))

    @classmethod
    def _of(cls, erased: States) -> Self:
        views = cls.__new__(cls)
        views._states = erased
        return views

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, row: int) -> View:
        return View._of(self._states, range(len(self))[row])

    def __iter__(self) -> Iterator[View]:
        return (self[row] for row in range(len(self)))

    def observations(self, version: int = DEFAULT_VERSION) -> Bytes:
        check_version(version)
        observations = np.empty((len(self), OBSERVATION_SIZE), np.int8)
        rows.observe_views(self._states, observations)
        return observations

    def action_masks(self) -> Bytes:
        masks = np.empty((len(self), ACTIONS), np.int8)
        rows.mask_views(self._states, masks)
        return masks

    def histories(self) -> Bytes:
        """Each seat's events, as the environments give them under the key `history`."""
        histories = np.empty((len(self), *HISTORY_SHAPE), np.int8)
        rows.list_histories(self._states, histories)
        return histories
