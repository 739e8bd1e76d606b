"""Every turn of some hands, as one array."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guinote_env.engine import rows as kernels
from guinote_env.engine.observation_v1 import STATE_SIZE
from guinote_env.engine.state import LOG_SIZE, NONE, Bytes, Ints, States, new_states, states_from
from guinote_env.game.hand import Game
from guinote_env.game.views import Views


class Replay(NamedTuple):
    hands: States  # as far as they were played
    states: States  # before each action
    rows: Ints  # of each turn's hand
    numbers: Ints  # of each turn in its hand's actions
    actions: Ints

    def views(self, chosen: Ints) -> Views:
        """The movers'."""
        erased = new_states(len(chosen))
        kernels.erase_rows(self.states, chosen, erased)
        return Views._of(erased)

    def full_states(self, chosen: Ints) -> Bytes:
        arrays = np.empty((len(chosen), STATE_SIZE), np.int8)
        kernels.write_full_states(self.states, chosen, arrays)
        return arrays

    def openings(self) -> States:
        """Each hand as it was dealt."""
        every, states = np.arange(len(self.hands)), new_states(len(self.hands))
        kernels.unfold_rows(self.hands, every, every, states)
        return states


def replay_of(games: Sequence[Game]) -> Replay:
    hands = states_from(b"".join(game._state.tobytes() for game in games))
    listed = np.empty((len(hands), LOG_SIZE), np.int8)
    kernels.list_actions(hands, listed)
    rows, numbers = map(np.ascontiguousarray, np.nonzero(listed != NONE))
    actions, states = listed[rows, numbers].astype(np.int64), new_states(len(rows))
    kernels.unfold_rows(hands, rows, actions, states)
    return Replay(hands, states, rows, numbers, actions)
