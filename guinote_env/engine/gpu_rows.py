"""The batch's kernels for a GPU, which runs each of them for all rows at once."""

from typing import Any

from guinote_env.engine.jit import kernel
from guinote_env.engine.play import allows
from guinote_env.engine.rows import random_action, step_block
from guinote_env.engine.state import Ints

# After an illegal action no hand moves, until the host has reported it and cleared these flags.
_FOUND, _STOPPED = range(2)


@kernel
def check_row(
    row: int,
    legal: Ints,
    actions: Ints,
    refused_legal: Ints,
    refused_actions: Ints,
    flags: Ints,
    host_flag: Ints,
) -> None:
    """Note an illegal action, unless an earlier step has had one."""
    if legal[row] != 0 and not allows(legal[row], actions[row]) and not flags[_STOPPED]:
        refused_legal[row], refused_actions[row] = legal[row], actions[row]
        flags[_FOUND] = host_flag[0] = 1


@kernel
def step_checked_row(row: int, actions: Ints, flags: Ints, *arguments: Any) -> None:
    if flags[_FOUND]:
        flags[_STOPPED] = 1
    step_block(row, row + 1, len(actions) > 0 and not flags[_FOUND], actions, *arguments)


@kernel
def pick_row(row: int, legal: Ints, key: int, actions: Ints) -> None:
    actions[row] = random_action(legal, key, row)
