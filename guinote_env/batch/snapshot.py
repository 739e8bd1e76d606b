"""Hands copied out of a batch, and their form on disk."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from guinote_env.engine import rows as kernels
from guinote_env.engine.bits import bit_indices
from guinote_env.engine.cards import CARDS, deck_cards
from guinote_env.engine.state import LOG_SIZE, NONE, Ints, States, states_from
from guinote_env.game.rules import OPTIONS, Rules, blank_states
from guinote_env.support.errors import GuinoteError


class Snapshot:
    """What `Batch.snapshot` returns and `Batch.restore` takes."""

    def __init__(self, states: States, keys: Ints) -> None:
        self._states, self._keys = states, keys

    def __len__(self) -> int:
        return len(self._states)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Plain arrays of rules, deals, leaders and actions, which later releases can read."""
        actions = np.empty((len(self), LOG_SIZE), np.int8)
        kernels.list_actions(self._states, actions)
        longest = int((actions != NONE).sum(axis=1).max(initial=0))
        return {
            **{option: self._states[option].astype(np.int8) for option in OPTIONS},
            "deals": self._states["deals"].copy(),
            "leaders": self._states["first_leader"].copy(),
            "actions": actions[:, :longest].copy(),
            "keys": self._keys.copy(),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Replay the hands of `to_arrays`."""
        _check_shapes(arrays)
        columns = zip(*(arrays[option].tolist() for option in OPTIONS), strict=True)
        states = states_from(b"".join(blank_states(_rules(row)).tobytes() for row in columns))
        for deck in np.unique(states["deck"]).tolist():
            orders = arrays["deals"][states["deck"] == deck][:, :, :deck]
            if (np.sort(orders) != bit_indices(deck_cards(deck))).any():
                raise GuinoteError("a stored deal is not an order of its deck")
            states["deals"][states["deck"] == deck, :, :deck] = orders
        leaders = arrays["leaders"]
        if ((leaders < 0) | (leaders >= states["players"])).any():
            raise GuinoteError("a stored leader is not a seat")
        row = kernels.replay_rows(
            states, leaders.astype(np.int8), arrays["actions"].astype(np.int8)
        )
        if row != NONE:
            raise GuinoteError(f"stored hand {row} has an illegal action")
        return cls(states, arrays["keys"].astype(np.int64))


def _rules(values: tuple[int, ...]) -> Rules:
    options = zip(OPTIONS, values, strict=True)
    return Rules(**{name: type(getattr(Rules, name))(value) for name, value in options})


def _check_shapes(arrays: Mapping[str, NDArray[Any]]) -> None:
    names = (*OPTIONS, "deals", "leaders", "actions", "keys")
    if missing := [name for name in names if name not in arrays]:
        raise GuinoteError(f"the stored hands lack {', '.join(missing)}")
    size = arrays["keys"].size
    shapes = {"deals": (size, 2, CARDS), "actions": (size, *arrays["actions"].shape[-1:])}
    for name in names:
        if arrays[name].shape != shapes.get(name, (size,)) or arrays[name].dtype.kind != "i":
            raise GuinoteError(f"the stored hands' {name} have the wrong shape or type")
