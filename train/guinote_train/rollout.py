"""Self-play: the actor takes every seat, and each decision is kept for learning."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from guinote_agents.architecture import OUTPUT_ACTIONS
from guinote_env import Batch, Rules, Snapshot
from guinote_env.engine.cards import ACTIONS
from guinote_env.engine.chance import derive
from guinote_env.engine.state import Bytes, Floats, Ints
from guinote_train.inputs import trumps_in
from guinote_train.kernels.experience import lambda_returns, sample_actions
from guinote_train.model import Model

POINTS_PER_UNIT = 100


def self_play_batch(rules: Rules, size: int, seed: int) -> Batch:
    # A policy declares exactly at 101, so that is no decision to learn.
    rules = replace(rules, auto_declare=True)
    return Batch(rules, size, seed, skip_forced=True, state=True, threads=1)


@dataclass
class Experience:
    """A row for each decision. Values and advantages are those of the mover's side."""

    actor_inputs: Bytes
    critic_inputs: Bytes
    legal: NDArray[np.bool_]
    outputs: Ints
    log_probabilities: Floats
    advantages: Floats
    value_targets: Floats
    win_targets: Floats
    explained_variance: float


class SelfPlay:
    """One thread's share of the hands."""

    def __init__(self, model: Model, rules: Rules, hands: Snapshot) -> None:
        self._model = model
        self.batch = self_play_batch(rules, len(hands), 0)
        self._step = self.batch.restore(hands)

    @torch.no_grad()
    def collect(self, turns: int, lam: float, shaping: float, key: int) -> Experience:
        model, step, size = self._model, self._step, len(self.batch)
        every_row = np.arange(size)
        actor_inputs = np.empty((turns, size, model.actor_encoder.size), np.int8)
        critic_inputs = np.empty((turns + 1, size, model.critic_encoder.size), np.int8)
        legal = np.empty((turns, size, ACTIONS), np.bool_)
        outputs = np.empty((turns, size), np.int64)
        log_probabilities = np.empty((turns, size), np.float32)
        done = np.empty((turns, size), np.bool_)
        signs = np.empty((turns + 1, size), np.float32)
        # The first index is for the critic's two values: the outcome, and the points.
        values = np.empty((2, turns + 1, size), np.float32)
        rewards = np.empty((2, turns, size), np.float32)

        self.batch.observe(out=step)
        lead = step.points[:, 0] - step.points[:, 1]
        for turn in range(turns + 1):
            assert step.state is not None
            trumps = trumps_in(step.observation)
            model.critic_encoder.encode(step.state, trumps, critic_inputs[turn])
            values[:, turn] = model.values(critic_inputs[turn], every_row).numpy().T
            signs[turn] = 1 - 2 * (step.to_move % 2)
            if turn == turns:
                break
            model.actor_encoder.encode(step.observation, trumps, actor_inputs[turn])
            logits, _ = model.policy(actor_inputs[turn], every_row)
            actions = sample_actions(
                *(logits.numpy(), step.action_mask, OUTPUT_ACTIONS, trumps, derive(key, turn)),
                *(legal[turn], outputs[turn], log_probabilities[turn]),
            )
            self.batch.step(actions, out=step)
            new_lead = step.points[:, 0] - step.points[:, 1]
            rewards[:, turn] = step.reward[:, 0], (new_lead - lead) / POINTS_PER_UNIT
            done[turn], lead = step.done, np.where(step.done, 0, new_lead)

        returns = np.stack(
            [lambda_returns(rewards[i], values[i], signs, done, lam) for i in (0, 1)]
        )
        errors = returns - values[:, :-1]
        advantages = errors[0] + shaping * errors[1]
        # The hand's real outcome. Only where it is still being played does the critic stand in.
        outcomes = lambda_returns(rewards[0], values[0].clip(-1, 1), signs, done, 1.0)
        return Experience(
            actor_inputs=actor_inputs.reshape(turns * size, -1),
            critic_inputs=critic_inputs[:-1].reshape(turns * size, -1),
            legal=legal.reshape(-1, ACTIONS),
            outputs=outputs.ravel(),
            log_probabilities=log_probabilities.ravel(),
            advantages=((advantages - advantages.mean()) / (advantages.std() + 1e-8)).ravel(),
            value_targets=returns.reshape(2, -1).T,
            win_targets=(outcomes.ravel() + 1) / np.float32(2),
            explained_variance=float(
                1 - (outcomes - values[0, :-1]).var() / (outcomes.var() + 1e-8)
            ),
        )
