"""How likely an agent makes each action, at many decisions of the tree."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote_agents.exact.tree import Tree
from guinote_agents.policy.agent import Policy
from guinote_agents.policy.users import ask_probabilities
from guinote_agents.team import choice_of
from guinote_env import Agent, GuinoteError
from guinote_env.batch.asking import batch_choices, fresh_copy
from guinote_env.game.agent import RandomAgent, agent_name
from guinote_env.lowlevel import ACTIONS, CARDS, NONE, Ints, derive_range, states_of
from guinote_env.text.names import action_number

Weights: TypeAlias = NDArray[np.float64]
# From the tree, some decisions and the seat that leads, to a row of 56 for each. No sum need be 1.
Strategy: TypeAlias = Callable[[Tree, Ints, int], Weights]

_ONE_HOT = np.eye(ACTIONS)


def strategy_of(agent: Agent) -> Strategy:
    if isinstance(agent, Policy):
        return partial(_of_policy, agent)
    if isinstance(agent, RandomAgent):
        return partial(_of_random_bot, agent)
    if callable(getattr(agent, "probabilities", None)):
        return partial(_stated, agent)
    return partial(_deterministic, agent)


def _of_policy(policy: Policy, tree: Tree, rows: Ints, leader: int) -> Weights:
    views = tree.views(rows, leader)
    return policy.batch_probabilities(views, greedy=policy.header.plays == "best").astype(float)


def _of_random_bot(bot: RandomAgent, tree: Tree, rows: Ints, leader: int) -> Weights:
    """It leaves only its cards to chance."""
    views = tree.views(rows, leader)
    actions = bot.act_batch(views, rows)
    return np.where(actions[:, None] < CARDS, views.action_masks(), _ONE_HOT[actions])


def _stated(agent: Any, tree: Tree, rows: Ints, leader: int) -> Weights:
    weights, name = np.zeros((len(rows), ACTIONS)), agent_name(agent)
    asked = agent if hasattr(agent, "act_batch") else fresh_copy(agent, 0)
    for row, view in enumerate(tree.views(rows, leader)):
        for action, share in ask_probabilities(asked, name, view).items():
            weights[row, action] = share
    return weights


def _deterministic(agent: Agent, tree: Tree, rows: Ints, leader: int) -> Weights:
    """Each decision is asked twice, with other seeds."""
    ask = _batch_choices if hasattr(agent, "act_batch") else _choices_with_notes
    seeds = (derive_range(2 * int(rows[0]) + each, 0, len(rows)) for each in range(2))
    first, second = (ask(agent, tree, rows, leader, each) for each in seeds)
    if (first != second).any():
        raise GuinoteError(
            f"{agent_name(agent)} leaves some choices to chance, and has no probabilities(view), so"
            " nothing exact can be said: give it that method, or use `guinote exploit --attacks`"
        )
    return _ONE_HOT[first]


def _batch_choices(agent: Agent, tree: Tree, rows: Ints, leader: int, seeds: Ints) -> Ints:
    return batch_choices(agent, tree.views(rows, leader), seeds)


def _choices_with_notes(agent: Agent, tree: Tree, rows: Ints, leader: int, seeds: Ints) -> Ints:
    """It may keep notes, so a copy of it is taken through its earlier turns first."""
    lengths = (tree.decisions.past[rows] != NONE).sum(axis=1)
    turns = [tree.views(rows, leader, length) for length in range(lengths.max() + 1)]
    seats = np.array([states_of(views)["seat"] for views in turns])
    actions = np.empty(len(rows), np.int64)
    for row, (length, seed) in enumerate(zip(lengths.tolist(), seeds.tolist(), strict=True)):
        twin = fresh_copy(agent, seed)
        for turn in np.flatnonzero(seats[: length + 1, row] == seats[length, row]).tolist():
            actions[row] = action_number(choice_of(twin, turns[turn][row]))
    return actions
