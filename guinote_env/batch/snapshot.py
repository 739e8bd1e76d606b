"""Hands copied out of a batch, and their form on disk."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from guinote_configs.rules import DEFAULTS
from guinote_env.engine import rows as kernels
from guinote_env.engine.bits import bit_indices
from guinote_env.engine.cards import CARDS, deck_cards
from guinote_env.engine.state import LOG_SIZE, NONE, Ints, States, states_from
from guinote_env.game.rules import OPTIONS, Rules, blank_states
from guinote_env.support.errors import GuinoteError, brief, of_type

_REQUIRED = ("deals", "leaders", "actions", "keys")


class Snapshot:
    """Hands copied out of a batch, for `Batch.restore`.

    Get one from `Batch.snapshot` or `Snapshot.from_arrays`. The constructor is for those two.

    Args:
        states: The hands, in the engine's own layout, which may change in any release.
        keys: For each hand, the seed of the deals that follow it.

    Examples:
        >>> from guinote_env import Batch, Snapshot
        >>> batch = Batch(size=8, seed=0)
        >>> arrays = batch.snapshot(rows=[0]).to_arrays()
        >>> step = batch.restore(Snapshot.from_arrays(arrays))
        >>> batch.game(7).deals == batch.game(0).deals
        True
    """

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
            # By this an earlier release can tell an option from the caller's own arrays.
            "option_count": np.full(len(self), len(OPTIONS), np.int8),
            "deals": self._states["deals"].copy(),
            "leaders": self._states["first_leader"].copy(),
            "actions": actions[:, :longest].copy(),
            "keys": self._keys.copy(),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Make a snapshot by replaying stored hands.

        Args:
            arrays: What `to_arrays` returned. An option of the rules that they lack takes its
                default. Arrays of your own may lie beside them.

        Raises:
            GuinoteError: The arrays are damaged, or have an option that this release lacks.
        """
        of_type("arrays", arrays, Mapping, "what to_arrays() returned")
        options = [name for name in OPTIONS if name in arrays]
        _check_arrays(arrays, options)
        tables = (_rules(arrays, options, row) for row in range(arrays["keys"].size))
        states = states_from(b"".join(blank_states(rules).tobytes() for rules in tables))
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


def _rules(arrays: Mapping[str, NDArray[Any]], options: list[str], row: int) -> Rules:
    return Rules(**{name: type(DEFAULTS[name])(arrays[name][row]) for name in options})


def _check_arrays(arrays: Mapping[str, NDArray[Any]], options: list[str]) -> None:
    if missing := [name for name in _REQUIRED if name not in arrays]:
        raise GuinoteError(f"the stored hands lack {', '.join(missing)}")
    names = [*_REQUIRED, *options, *{"option_count"} & {*arrays}]
    for name in names:
        of_type(f"the stored hands' {name}", arrays[name], np.ndarray, "a NumPy array")
    size = arrays["keys"].size
    shapes = {"deals": (size, 2, CARDS), "actions": (size, *arrays["actions"].shape[-1:])}
    for name in names:
        if arrays[name].shape != shapes.get(name, (size,)) or arrays[name].dtype.kind != "i":
            raise GuinoteError(f"the stored hands' {name} have the wrong shape or type")
    if "option_count" in arrays and (arrays["option_count"] > len(options)).any():
        if unknown := sorted({*arrays} - {*names}):
            raise GuinoteError(
                "the stored hands have an option that this release lacks"
                f" (among {brief(unknown)}): upgrade guinote"
            )
        lost = [name for name in OPTIONS if name not in options]
        raise GuinoteError(f"the stored hands have lost an option (among {lost}): pass every array")
