"""The random bot, and the routine moves that every simple bot makes alike."""

import numpy as np

from guinote_env.engine.bits import has
from guinote_env.engine.cards import DECLARE, PASS
from guinote_env.engine.chance import derive, pick
from guinote_env.engine.jit import kernel
from guinote_env.engine.legal import first_announcement, sound_actions
from guinote_env.engine.state import NONE, Ints, State, States


@kernel.inline
def routine_action(state: State) -> int:
    """Declare at 101, announce all that can be, never ask. NONE if it is time for a card."""
    actions = sound_actions(state)
    if has(actions, DECLARE):
        return DECLARE
    announcement = first_announcement(actions, state.trump)
    return PASS if announcement == NONE and has(actions, PASS) else announcement


@kernel.inline
def random_bot_action(state: State, seed: int) -> int:
    action = routine_action(state)
    return pick(derive(seed, 0), sound_actions(state)) if action == NONE else action


@kernel
def random_actions(views: States, seeds: Ints) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        actions[row] = random_bot_action(views[row], seeds[row])
    return actions
