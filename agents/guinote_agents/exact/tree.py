"""The small game's whole tree, in sequence form (von Stengel, 1996).

A *decision* is a view with a choice, so it stands for all the positions that its mover cannot tell
apart. A *sequence* is a decision and one of its actions. A view holds all that its seat has seen
and done, so one chain of that seat's sequences leads to it.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_env import Rules, Views
from guinote_env.game.rules import blank_states
from guinote_env.lowlevel import (
    NONE,
    OVER,
    SMALL_DECK,
    Bytes,
    Ints,
    States,
    advance_rows,
    bit_indices,
    copy_rows,
    deck_cards,
    erase_rows,
    list_actions,
    new_states,
    replay_rows,
    states_of,
    views_from,
)
from guinote_env.support.stopping import in_parts

CHOICES = 3  # at most: two cards, and a cante or the exchange
# The sequence of a seat that has not chosen yet. As an index, it is the place after all others.
EMPTY = -1
_MOST_ACTIONS, _LONGEST_LOG = 16, 24
_DEALS_AT_ONCE = 252  # which bounds the memory


class Decisions(NamedTuple):
    """A row for each. Sequence `CHOICES * row + place` is its action at that place."""

    actions: Bytes  # padded with NONE
    mover: Bytes  # 0 led the first trick, and 1 followed
    depth: Bytes  # how many choices the mover has made before
    parent: Ints  # his last sequence
    # One position in which it comes up.
    deal: Bytes
    past: Bytes  # the actions so far, padded with NONE


class Endings(NamedTuple):
    sequences: Ints  # the last one of the leader, and of the follower
    winner: Bytes


@dataclass(frozen=True, eq=False)
class Tree:
    rules: Rules
    deals: int  # all equally likely
    decisions: Decisions
    endings: Endings

    def views(self, rows: Ints, leader: int, actions: int = _MOST_ACTIONS) -> Views:
        """Of these decisions, if that seat leads. Or the mover's after their first `actions`."""
        deals = self.decisions.deal[rows]
        if leader:
            deals[:, :4] = deals[:, [2, 3, 0, 1]]
        past = np.ascontiguousarray(self.decisions.past[rows, :actions])
        return _views_of(_played(self.rules, deals, leader, past))


def tree_of(rules: Rules) -> Tree:
    """One hand does not depend on the length of a match, or on how a vuelta is declared."""
    return _walk(replace(rules, garras=1, cotos=1, auto_declare=False))


@lru_cache(maxsize=1)
def _walk(rules: Rules) -> Tree:
    orders = permutations(bit_indices(deck_cards(SMALL_DECK)))
    deals = np.array([each for each in orders if each[0] < each[1] and each[2] < each[3]], np.int8)
    walk = _Walk()
    for part in in_parts(len(deals), _DEALS_AT_ONCE):
        walk.play_out(_played(rules, deals[part], 0, np.empty((len(deals[part]), 0), np.int8)))
    return Tree(rules, len(deals), *walk.merged())


class _Walk:
    """It first takes each position with a choice for a decision, and then merges equal views."""

    def __init__(self) -> None:
        self._positions: list[Decisions] = []
        self._seen: list[NDArray[np.uint8]] = []
        self._endings: list[Endings] = []
        self._count = 0

    def play_out(self, states: States) -> None:
        sequences = np.full((len(states), 2), EMPTY)
        depths = np.zeros((len(states), 2), np.int8)
        while len(states):
            first, positions = self._count, self._note(states, sequences, depths)
            rows, places = np.nonzero(positions.actions != NONE)
            states, sequences, depths = _rows_of(states, rows), sequences[rows], depths[rows]
            movers = np.arange(len(rows)), positions.mover[rows]
            sequences[movers] = CHOICES * (first + rows) + places
            depths[movers] += 1
            advance_rows(states, positions.actions[rows, places].astype(np.int64))
            is_over = states["phase"] == OVER
            self._endings.append(Endings(sequences[is_over], states["winner"][is_over]))
            rows = np.flatnonzero(~is_over)
            states, sequences, depths = _rows_of(states, rows), sequences[rows], depths[rows]

    def _note(self, states: States, sequences: Ints, depths: Bytes) -> Decisions:
        views, mover = _views_of(states), states["mover"].copy()
        rows, legal = np.nonzero(views.action_masks())
        actions = np.full((len(states), CHOICES), NONE, np.int8)
        actions[rows, np.arange(len(rows)) - np.searchsorted(rows, rows)] = legal
        past = np.empty((len(states), _MOST_ACTIONS), np.int8)
        list_actions(states, past)
        own, deal = (np.arange(len(states)), mover), states["deals"][:, 0, :SMALL_DECK].copy()
        self._positions.append(Decisions(actions, mover, depths[own], sequences[own], deal, past))
        erased = states_of(views)
        known = erased["deals"][:, 0, :SMALL_DECK].view(np.uint8), erased["log"][:, :_LONGEST_LOG]
        self._seen.append(np.hstack(known))
        self._count += len(states)
        return self._positions[-1]

    def merged(self) -> tuple[Decisions, Endings]:
        seen = np.concatenate(self._seen)
        _, examples, decision = np.unique(
            seen.view(f"V{seen.shape[1]}").ravel(), return_index=True, return_inverse=True
        )

        def renumbered(sequences: Ints) -> Ints:
            position, place = np.divmod(sequences, CHOICES)
            return np.where(sequences == EMPTY, EMPTY, CHOICES * decision[position] + place)

        columns = zip(*self._positions, strict=True)
        decisions = Decisions(*(np.concatenate(column)[examples] for column in columns))
        sequences, winner = map(np.concatenate, zip(*self._endings, strict=True))
        return (
            decisions._replace(parent=renumbered(decisions.parent)),
            Endings(renumbered(sequences), winner),
        )


def _played(rules: Rules, deals: Bytes, leader: int, actions: Bytes) -> States:
    states = blank_states(rules, len(deals))
    states["deals"][:, 0, :SMALL_DECK] = deals
    replay_rows(states, np.full(len(deals), leader, np.int8), actions)
    return states


def _rows_of(states: States, rows: Ints) -> States:
    chosen = new_states(len(rows))
    copy_rows(states, np.ascontiguousarray(rows), chosen, np.arange(len(rows)))
    return chosen


def _views_of(states: States) -> Views:
    erased = new_states(len(states))
    erase_rows(states, np.arange(len(states)), erased)
    return views_from(erased)
