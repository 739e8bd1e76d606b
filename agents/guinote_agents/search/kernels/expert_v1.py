"""A policy with search on top: likely worlds, the policy's own rollouts, and exact endings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import Network, best_action, predict, soften
from guinote_agents.search.kernels import kernel
from guinote_agents.search.kernels.beliefs import choose_rows, weigh
from guinote_agents.search.kernels.endings import deal_has_ended, value_for
from guinote_agents.search.kernels.sampling import (
    draw_world,
    hides_nothing,
    room_for,
    shuffle_stock,
)
from guinote_agents.search.kernels.solver import Solver, is_solvable, solve
from guinote_env.engine.bits import count, has, lowest, nth
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.chance import derive
from guinote_env.engine.legal import sound_actions
from guinote_env.engine.play import apply
from guinote_env.engine.state import Ints, States

Values = NDArray[np.float64]

_ROUND = 24  # worlds between two looks at the results
_HOPELESS = 2.0  # standard errors behind the policy's choice


class Plan(NamedTuple):
    worlds: int  # the most that are played out
    candidates: int  # that are sampled and weighed to choose them from
    weighing_effort: int  # in runs of the network
    rollout_effort: int
    exact_cards: int
    least_chance: float  # that the policy must give an action for it to be tried
    caution: float  # standard errors by which an action must beat the policy's choice


@kernel.merged
def _play_out(network: Network, states: States, vuelta: int, exact_cards: int) -> int:
    """Move all the states on to their endings together. Return how often the network ran."""
    rows, waiting, effort = np.arange(len(states)), len(states), 0
    while waiting:
        found = 0
        for row in rows[:waiting]:
            state = states[row]
            while not deal_has_ended(state, vuelta) and not is_solvable(state, exact_cards):
                if count(sound_actions(state)) > 1:
                    rows[found] = row
                    found += 1
                    break
                apply(state, lowest(sound_actions(state)))
        logits = predict(network, states, rows[:found])
        for index, row in enumerate(rows[:found]):
            apply(states[row], best_action(logits[index], sound_actions(states[row])))
        waiting, effort = found, effort + found
    return effort


@kernel.merged
def _try_actions(
    network: Network, solver: Solver, worlds: States, actions: int, exact_cards: int, values: Values
) -> int:
    """Write the mover's chance after each action in each world, and return the effort."""
    seat, vuelta, width = worlds[0].mover, worlds[0].vuelta, count(actions)
    states = room_for(worlds, len(worlds) * width)
    for row in range(len(states)):
        states[row] = worlds[row // width]
        apply(states[row], nth(actions, row % width))
    effort = _play_out(network, states, vuelta, exact_cards)
    for row in range(len(states)):
        value = value_for(seat, solve(solver, states, row, vuelta))
        values[row // width, nth(actions, row % width)] = value
    return effort


@kernel
def _gain(values: Values, action: int, usual: int) -> tuple[float, float]:
    """The mean gain over the usual action, world by world, and its standard error."""
    total = squares = 0.0
    for world in range(len(values)):
        gain = values[world, action] - values[world, usual]
        total, squares = total + gain, squares + gain * gain
    mean = total / len(values)
    return mean, np.sqrt(max(0.0, squares / len(values) - mean * mean) / len(values))


@kernel.merged
def _race(
    network: Network, solver: Solver, worlds: States, actions: int, usual: int, plan: Plan
) -> int:
    values, played, effort = np.empty((len(worlds), ACTIONS)), 0, 0
    while played < len(worlds) and effort < plan.rollout_effort and count(actions) > 1:
        these = slice(played, min(played + _ROUND, len(worlds)))
        effort += _try_actions(
            network, solver, worlds[these], actions, plan.exact_cards, values[these]
        )
        played = these.stop
        for action in range(ACTIONS):
            if has(actions, action) and played > _ROUND:
                gain, error = _gain(values[:played], action, usual)
                if gain < -_HOPELESS * error:
                    actions &= ~(1 << action)
    best, best_gain = usual, 0.0
    for action in range(ACTIONS):
        if has(actions, action):
            gain, error = _gain(values[:played], action, usual)
            if gain - plan.caution * error > best_gain:
                best, best_gain = action, gain - plan.caution * error
    return best


@kernel.merged
def _likely_worlds(network: Network, views: States, row: int, key: int, plan: Plan) -> States:
    candidates, worlds = room_for(views, plan.candidates), room_for(views, plan.worlds)
    for index in range(plan.candidates):
        draw_world(views, row, candidates, index, derive(derive(key, 0), index))
    weights = weigh(network, candidates, views[row].seat, derive(key, 1), plan.weighing_effort)
    for index, chosen in enumerate(choose_rows(weights, plan.worlds)):
        worlds[index] = candidates[chosen]
        shuffle_stock(worlds[index], derive(derive(key, 2), index))
    return worlds


@kernel.merged
def _perfect_actions(solver: Solver, views: States, row: int) -> int:
    actions, room = sound_actions(views[row]), room_for(views, 2)
    draw_world(views, row, room, 0, 0)
    perfect, best_value = 0, -1.0
    for action in range(ACTIONS):
        if has(actions, action):
            room[1] = room[0]
            apply(room[1], action)
            value = value_for(views[row].seat, solve(solver, room, 1, views[row].vuelta))
            if value > best_value:
                perfect, best_value = 0, value
            perfect |= (value == best_value) << action
    return perfect


@kernel
def expert_actions(
    network: Network, solver: Solver, views: States, seeds: Ints, plan: Plan
) -> Ints:
    priors, chosen = predict(network, views, np.arange(len(views))), np.empty(len(views), np.int64)
    for row in range(len(views)):
        actions, prior = sound_actions(views[row]), priors[row]
        if hides_nothing(views[row]):
            chosen[row] = best_action(prior, _perfect_actions(solver, views, row))
            continue
        usual = chosen[row] = best_action(prior, actions)
        soften(prior, actions)
        for action in range(ACTIONS):
            if prior[action] < plan.least_chance:
                actions &= ~(1 << action)
        if count(actions) > 1:
            worlds = _likely_worlds(network, views, row, seeds[row], plan)
            chosen[row] = _race(network, solver, worlds, actions, usual, plan)
    return chosen
