"""Worlds for search."""

import numpy as np

from guinote_agents.search.kernels import kernel
from guinote_env.lowlevel import Ints, State, States, below, derive, sample_world

_TRIES = 100


@kernel.inline
def draw_world(views: States, row: int, worlds: States, world_row: int, key: int) -> None:
    for attempt in range(_TRIES):
        if sample_world(views, row, worlds, world_row, derive(key, attempt)):
            return
    raise ValueError("found no deal that agrees with this view")


@kernel.inline
def hides_nothing(view: State) -> bool:
    return view.players == 2 and view.stock == 0


@kernel
def shuffle_stock(world: State, key: int) -> None:
    """Give a world another future, and leave its past as likely as it was."""
    top = world.deck - world.stock + 1
    order = world.deals[world.vuelta]
    for position in range(top + 1, world.deck):
        other = top + below(derive(key, position), position - top + 1)
        order[position], order[other] = order[other], order[position]


@kernel
def draw_worlds(view: States, worlds: States, key: int, numbers: Ints) -> None:
    """A key and a number always give the same world."""
    for row, number in enumerate(numbers):
        draw_world(view, 0, worlds, row, derive(key, number))


@kernel
def copy_with_new_stocks(source: States, rows: Ints, worlds: States, key: int) -> None:
    for index, row in enumerate(rows):
        worlds[index] = source[row]
        shuffle_stock(worlds[index], derive(key, index))


@kernel
def empty_states(like: States, size: int) -> States:
    return np.empty(size, like.dtype)
