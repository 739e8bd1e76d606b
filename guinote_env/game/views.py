"""Many views in one array."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from guinote_env.engine import rows
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE
from guinote_env.engine.state import Bytes, States, states_from
from guinote_env.game.hand import View
from guinote_env.game.observations import DEFAULT_VERSION, check_version
from guinote_env.support.errors import as_list, of_type


def check_view(view: View) -> View:
    return of_type("a view", view, View, "like game.view(seat)")


class Views:
    """Many views at once, as an agent's `act_batch` is given them.

    It has a length, and gives a `View` by index or in a loop. Its methods give arrays with a row
    for each view.

    Args:
        views: The views to hold.

    Examples:
        >>> from guinote_env import Game, Views
        >>> views = Views([Game(seed=seed).view(0) for seed in range(3)])
        >>> views.action_masks().shape
        (3, 56)
    """

    __slots__ = ("_states",)

    def __init__(self, views: Sequence[View]) -> None:
        listed = as_list("views", views, "a list of views")
        self._states = states_from(b"".join(check_view(each)._state.tobytes() for each in listed))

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
        """Each view's observation.

        Args:
            version: Of the observation's layout.

        Returns:
            Zeros and ones, as int8, of shape (views, 1008).
        """
        check_version(version)
        observations = np.empty((len(self), OBSERVATION_SIZE), np.int8)
        rows.observe_views(self._states, observations)
        return observations

    def action_masks(self) -> Bytes:
        """An int8 array of shape (views, 56), with 1 for each legal action and 0 for the others."""
        masks = np.empty((len(self), ACTIONS), np.int8)
        rows.mask_views(self._states, masks)
        return masks

    def histories(self) -> Bytes:
        """Each seat's events, as the environments' `history`: int8, of shape (views, 208, 3)."""
        histories = np.empty((len(self), *HISTORY_SHAPE), np.int8)
        rows.list_histories(self._states, histories)
        return histories
