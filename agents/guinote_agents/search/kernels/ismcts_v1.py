"""Single-observer information-set Monte Carlo tree search. Its play never changes.

One tree of cards serves all worlds. Announcements are made as the heuristic makes them.
"""

import numpy as np

from guinote_agents.kernels.heuristic_v1 import heuristic_action
from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.endings import deal_has_ended, final_value, value_for
from guinote_agents.search.kernels.sampling import draw_world, empty_states
from guinote_env.lowlevel import (
    ALL_CARDS,
    CARDS,
    NONE,
    Floats,
    State,
    States,
    apply,
    count,
    derive,
    has,
    pick,
    routine_action,
)

_EXPLORATION = 0.7
_ROOT = 0
_NODE = np.dtype(
    [(name, "i4") for name in ("parent", "child", "sibling", "card", "seat", "visits", "offers")]
    + [("wins", "f4")]
)


@kernel.inline
def _add_node(tree: States, node: int, parent: int, card: int, seat: int) -> None:
    new = tree[node]
    new.parent, new.card, new.seat = parent, card, seat
    new.child, new.sibling = NONE, tree[parent].child
    new.visits, new.offers, new.wins = 0, 1, 0
    tree[parent].child = node


@kernel.inline
def _best_child(tree: States, parent: int, cards: int) -> tuple[int, int]:
    """By the upper confidence bound among those on offer in this world; and the untried cards."""
    best, best_bound, node = NONE, -1.0, tree[parent].child
    while node != NONE:
        child = tree[node]
        if has(cards, child.card):
            cards &= ~(1 << child.card)
            child.offers += 1
            doubt = _EXPLORATION * np.sqrt(np.log(child.offers) / child.visits)
            if child.wins / child.visits + doubt > best_bound:
                best, best_bound = node, child.wins / child.visits + doubt
        node = child.sibling
    return best, cards


@kernel.inline
def _descend(tree: States, size: int, world: State, key: int) -> int:
    """Play down the tree, and add node `size` on leaving it. Return the last node reached."""
    node, vuelta = _ROOT, world.vuelta
    while not deal_has_ended(world, vuelta) and node != size:
        action = routine_action(world)
        if action == NONE:
            child, untried = _best_child(tree, node, world.legal & ALL_CARDS)
            if untried:
                usual, child = heuristic_action(world), size
                card = usual if has(untried, usual) else pick(key, untried)
                _add_node(tree, child, node, card, world.mover)
            node, action = child, tree[child].card
        apply(world, action)
    return node


def new_tree(iterations: int) -> States:
    return np.empty(iterations + 1, _NODE)


@kernel
def grow_tree(
    chances: Floats, views: States, row: int, key: int, start: int, stop: int, tree: States
) -> int:
    """Run these iterations, and return the most visited card so far."""
    if start == 0:
        tree[_ROOT].child = NONE
    buffer = empty_states(views, 1)
    world = buffer[0]
    for iteration in range(start + 1, stop + 1):
        draw_world(views, row, buffer, 0, derive(key, iteration))
        node = _descend(tree, iteration, world, derive(key, -iteration - 1))
        while not deal_has_ended(world, views[row].vuelta):
            apply(world, heuristic_action(world))
        value = final_value(world, chances)
        while node != _ROOT:
            tree[node].visits += 1
            tree[node].wins += value_for(tree[node].seat, value)
            node = tree[node].parent
    best = node = tree[_ROOT].child
    while node != NONE:
        if tree[node].visits >= tree[best].visits:
            best = node
        node = tree[node].sibling
    return tree["card"][best]


@kernel
def obvious_action(views: States, row: int) -> int:
    """NONE where it takes a search."""
    usual = heuristic_action(views[row])
    return NONE if usual < CARDS and count(views[row].legal & ALL_CARDS) > 1 else usual
