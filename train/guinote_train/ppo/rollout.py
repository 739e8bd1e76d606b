"""The actor plays, and each of its decisions is kept for learning."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from guinote_agents.kernels.network import WORD
from guinote_agents.policy.architecture import OUTPUT_ACTIONS
from guinote_env.lowlevel import ACTIONS, Floats, Ints, derive
from guinote_train.kernels.experience import encode, lambda_returns, sample_actions
from guinote_train.networks.actor_critic import VALUES, ActorCritic
from guinote_train.networks.compiled import Passes
from guinote_train.networks.devices import DevicePasses
from guinote_train.ppo.advantages import thinned_weights
from guinote_train.runs.recipe import PPOSettings
from guinote_train.selfplay.env import SelfPlayEnv

POINTS_PER_UNIT = 100


@dataclass
class Experience:
    """A row for each decision. Values and advantages are those of the mover's side."""

    actor_inputs: Ints
    critic_inputs: Ints
    legal: NDArray[np.bool_]
    outputs: Ints
    log_probabilities: Floats
    advantages: Floats
    actor_weights: Floats
    value_targets: Floats
    win_targets: Floats
    counts_for_winning: NDArray[np.bool_]
    explained_variance: float


class Worker:
    """One thread's share of the hands, and its room for the networks."""

    def __init__(
        self, model: ActorCritic, tables: list[SelfPlayEnv], gpu: torch.device | None
    ) -> None:
        self.actor, self.critic = (
            Passes(each) if gpu is None else DevicePasses(each, gpu)
            for each in (model.actor, model.critic)
        )
        self._positions = model.actor.inputs.positions(), model.critic.inputs.positions()
        bounds = list(accumulate((len(each.states) for each in tables), initial=0))
        self._tables = [
            (each, slice(*rows)) for each, rows in zip(tables, pairwise(bounds), strict=True)
        ]
        self._size = bounds[-1]

    def collect(self, settings: PPOSettings, shaping: float, key: int) -> Experience:
        size, turns, lam = self._size, settings.turns, settings.lam
        actor_inputs, critic_inputs = (
            np.empty((turns + 1, size, -(-each.shape[1] // WORD)), np.int64)
            for each in self._positions
        )
        legal = np.empty((turns, size, ACTIONS), np.bool_)
        outputs = np.empty((turns, size), np.int64)
        log_probabilities = np.empty((turns, size), np.float32)
        done = np.empty((turns, size), np.bool_)
        is_self_play = np.empty((turns, size), np.bool_)
        signs = np.empty((turns + 1, size), np.float32)
        values = np.empty((VALUES, turns + 1, size), np.float32)
        rewards = np.empty((VALUES, turns, size), np.float32)

        self.actor.refresh()
        self.critic.refresh()
        for tables, rows in self._tables:
            tables.settle()
            is_self_play[:, rows] = not tables.guest_seats
        for turn in range(turns + 1):
            for tables, rows in self._tables:
                inputs = actor_inputs[turn, rows], critic_inputs[turn, rows]
                encode(tables.states, tables.guest, tables.guest_seats, *self._positions, *inputs)
                signs[turn, rows] = 1 - 2 * (tables.states["mover"] % 2)
            values[:, turn] = self.critic.outputs(critic_inputs[turn]).T
            if turn == turns:
                break
            logits = self.actor.outputs(actor_inputs[turn])
            for tables, rows in self._tables:
                actions = sample_actions(
                    *(tables.states, logits[rows], OUTPUT_ACTIONS),
                    derive(key, turn * size + rows.start),
                    *(legal[turn, rows], outputs[turn, rows], log_probabilities[turn, rows]),
                )
                outcome, points, done[turn, rows] = tables.step(actions)
                rewards[:, turn, rows] = outcome, points / POINTS_PER_UNIT

        returns = np.stack(
            [lambda_returns(rewards[i], values[i], signs, done, lam) for i in range(VALUES)]
        )
        errors = returns - values[:, :-1]
        advantages = (errors[0] + shaping * errors[1]).ravel()
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        actor_weights = thinned_weights(
            advantages, log_probabilities.ravel(), settings.actor_share, derive(key, -1)
        )
        # The hand's real outcome. Only where it is still being played does the critic stand in.
        outcomes = lambda_returns(rewards[0], values[0].clip(-1, 1), signs, done, 1.0)
        return Experience(
            actor_inputs=actor_inputs[:-1].reshape(turns * size, -1),
            critic_inputs=critic_inputs[:-1].reshape(turns * size, -1),
            legal=legal.reshape(-1, ACTIONS),
            outputs=outputs.ravel(),
            log_probabilities=log_probabilities.ravel(),
            advantages=advantages,
            actor_weights=actor_weights,
            value_targets=returns.reshape(VALUES, -1).T.copy(),
            win_targets=(outcomes.ravel() + 1) / np.float32(2),
            # The actor cannot see who else is at the table, so guests would bias its estimate.
            counts_for_winning=is_self_play.ravel() | (not is_self_play.any()),
            explained_variance=float(
                1 - (outcomes - values[0, :-1]).var() / (outcomes.var() + 1e-8)
            ),
        )
