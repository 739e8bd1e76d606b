"""Kernels over episodes whose seats belong to different agents."""

import numpy as np
from numpy.typing import NDArray

from guinote_env.engine.bits import count, has, lowest
from guinote_env.engine.chance import derive
from guinote_env.engine.episode import Episode, move_on, start_episode
from guinote_env.engine.jit import kernel
from guinote_env.engine.observation_v1 import write_history, write_mask, write_observation
from guinote_env.engine.play import allows, apply
from guinote_env.engine.state import NONE, OVER, Bytes, Floats, Ints, States, side_of


@kernel
def start_rows(states: States, episodes: States, rows: Ints, keys: Ints) -> None:
    for index, row in enumerate(rows):
        start_episode(states[row], episodes[row], keys[index])


@kernel
def restart_rows(states: States, episodes: States, agent_keys: Ints, rows: Ints) -> None:
    """Start each row's next episode."""
    for row in rows:
        agent_keys[row] = derive(agent_keys[row], -2)
        start_episode(states[row], episodes[row], derive(episodes[row].key, -2))


@kernel.inline
def _take_turn(states: States, episodes: States, finished: States, row: int, action: int) -> None:
    """`finished`, unless it is empty, gets a copy of a hand before the next one takes its place."""
    apply(states[row], action)
    if states[row].phase == OVER and len(finished):
        finished[row] = states[row]
    move_on(states[row], episodes[row])


@kernel
def collect_turns(
    states: States,
    episodes: States,
    finished: States,
    agent_keys: Ints,
    seats: int,
    skip_forced: bool,
    rows: Ints,
    seeds: Ints,
) -> int:
    """List the rows that wait for one of `seats`, with a seed for each; return how many."""
    found = 0
    for row in range(len(states)):
        state, episode = states[row], episodes[row]
        while episode.winner == NONE and has(seats, state.mover):
            if skip_forced and count(state.legal) == 1:
                _take_turn(states, episodes, finished, row, lowest(state.legal))
                continue
            rows[found] = row
            seeds[found] = derive(agent_keys[row], episode.hands << 8 | state.log_length)
            found += 1
            break
    return found


@kernel
def first_refused(states: States, rows: Ints, actions: Ints) -> int:
    """The index of the first illegal action, or NONE."""
    for index, row in enumerate(rows):
        if not allows(states[row].legal, actions[index]):
            return index
    return NONE


@kernel
def apply_turns(
    states: States, episodes: States, finished: States, rows: Ints, actions: Ints
) -> None:
    """Apply each action. An illegal one loses the episode on the spot."""
    for index, row in enumerate(rows):
        state, episode = states[row], episodes[row]
        if allows(state.legal, actions[index]):
            _take_turn(states, episodes, finished, row, actions[index])
        else:
            episode.winner = 1 - side_of(state.mover)


@kernel
def count_waiting(states: States, episodes: States, seats: int) -> int:
    waiting = 0
    for row in range(len(states)):
        waiting += episodes[row].winner == NONE and has(seats, states[row].mover)
    return waiting


# No hand can be lost by more: 100 carried into a vuelta, then every card and cante.
FORFEIT_POINTS = 330


@kernel.inline
def _collect_reward(episode: Episode, forfeited: bool, reward_points: bool) -> int:
    """What side 0 has earned since it was last paid."""
    outcome = 0 if episode.winner == NONE else 1 - 2 * episode.winner
    margin, episode.margin = episode.margin, 0
    return margin + forfeited * outcome * FORFEIT_POINTS if reward_points else outcome


@kernel
def report_seat(
    states: States,
    episodes: States,
    seat: int,
    reward_points: bool,
    observation: Bytes,
    mask: Bytes,
    history: Bytes,
    reward: Floats,
    ended: NDArray[np.bool_],
) -> None:
    for row in range(len(states)):
        state, episode = states[row], episodes[row]
        ended[row] = episode.winner != NONE
        earned = _collect_reward(episode, ended[row] and state.phase != OVER, reward_points)
        reward[row] = -earned if side_of(seat) else earned
        write_observation(state, seat, observation[row])
        write_mask(state, seat, mask[row])
        if ended[row]:
            mask[row] = 0
        if len(history):
            write_history(state, seat, history[row])
