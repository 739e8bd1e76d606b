"""Sorting decisions and actions into the kinds that club advice speaks of."""

import numpy as np

from guinote_env.lowlevel import ACTIONS, CARDS, EXCHANGE, PASS, POINTS, SING, SUIT_OF, Ints, States

_WORTHS = ("blank", "figure", "As or Tres")
KINDS = (
    *(f"plain {worth}" for worth in _WORTHS),
    *(f"trump {worth}" for worth in _WORTHS),
    *("sing", "exchange", "declare", "ask", "pass"),
)
_ROLES = ("leading", "partner is winning", "other side is winning")
STAGES = tuple(f"{role}, {stock}" for stock in ("with a stock", "arrastre") for role in _ROLES)


def _kinds_by_trump() -> Ints:
    kinds = np.empty((SUIT_OF.max() + 1, ACTIONS), np.int64)
    is_trump = np.arange(len(kinds))[:, None] == SUIT_OF
    kinds[:, :CARDS] = np.digitize(POINTS, (1, 10)) + len(_WORTHS) * is_trump
    kinds[:, SING:EXCHANGE] = KINDS.index("sing")
    kinds[:, EXCHANGE : PASS + 1] = range(KINDS.index("exchange"), len(KINDS))
    return kinds


_KINDS_BY_TRUMP = _kinds_by_trump()


def kinds_of(states: States, actions: Ints) -> Ints:
    return _KINDS_BY_TRUMP[states["trump"], actions]


def stages_of(states: States) -> Ints:
    is_ours = states["best_seat"] % 2 == states["mover"] % 2
    roles = np.where(states["trick_size"] == 0, 0, np.where(is_ours, 1, 2))
    return roles + len(_ROLES) * (states["stock"] == 0)
