"""One update of PPO, from top to bottom: rollout, advantages, losses and steps.

Each worker runs it on its own hands. They meet only in `worker.step`, which averages gradients.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from guinote_train.networks.interface import Columns, Network, Tensors
from guinote_train.ppo import losses
from guinote_train.ppo.advantages import explained_variance, gae, importance_weights, normalised
from guinote_train.ppo.rollout import (
    Minibatch,
    RolloutBuffer,
    by_decision,
    chosen,
    sample_actions,
    shuffled,
)
from guinote_train.ppo.schedule import Schedule
from guinote_train.ppo.worker import Worker, check_finite
from guinote_train.runs.recipe import PPOSettings


def update(worker: Worker, settings: PPOSettings, schedule: Schedule) -> list[Tensors]:
    """Return each minibatch's figures."""
    rollout, last_values = play(worker, settings.turns)
    decisions, fit = with_targets(rollout, last_values, settings.lam, schedule.shaping)
    decisions["weight"] = importance_weights(
        decisions["advantage"], decisions["log_probability"], settings.actor_share, worker.generator
    )
    figures = []
    for _ in range(settings.epochs):
        minibatches = shuffled(decisions, settings.minibatches, worker.generator)
        drawn = [each.where("weight") for each in minibatches]
        for rows, actor_rows in zip(minibatches, drawn, strict=True):
            figures.append(learn(worker, rows, actor_rows, settings, schedule) | fit)
    return figures


@torch.no_grad()
def play(worker: Worker, turns: int) -> tuple[RolloutBuffer, Tensor]:
    """The actor decides in every hand. Rewards and values are side 0's, whoever is to move."""
    actor, critic, rollout = worker.actor.eval(), worker.critic.eval(), RolloutBuffer(turns)

    for turn in range(turns):
        seen = worker.observe(actor, critic)
        log_policy = losses.masked_log_softmax(actor(seen)["logits"], seen["action_mask"])
        action = sample_actions(log_policy, seen["action_mask"], worker.generator)
        rollout.put(turn, seen | {"action": action, "values": values_of(critic, seen)})
        rollout.put(turn, worker.act(action) | {"log_probability": chosen(log_policy, action)})
    check_finite(actor, "logits", rollout["log_probability"])
    check_finite(critic, "values", rollout["values"])
    return rollout, values_of(critic, worker.observe(critic))


def values_of(critic: Network, seen: Columns) -> Tensor:
    values = critic(seen)["values"] * seen["sign"][:, None]
    return pad(values, (0, 2 - values.shape[1]))


def with_targets(
    rollout: Columns, last_values: Tensor, lam: float, shaping: float
) -> tuple[Tensors, Tensors]:
    """The decisions, with targets from the mover's side; and how well the critic foresaw them."""
    rewards, done, sign = rollout["rewards"], rollout["done"], rollout["sign"]
    values = torch.cat([rollout["values"], last_values[None]])
    # Rewards, values and advantages come in two: for the outcome, and for the points.
    advantages = gae(rewards, values, done[..., None], lam)
    # With λ = 1 it is the hand's real outcome. The critic stands in where play goes on.
    expected = values[..., 0].clamp(-1, 1)
    outcome = sign * (gae(rewards[..., 0], expected, done, 1.0) + expected[:-1])
    targets = {
        "advantage": normalised(sign * (advantages[..., 0] + shaping * advantages[..., 1])),
        "returns": sign[..., None] * (advantages + values[:-1]),
        "outcome": outcome,
    }
    fit = explained_variance(sign * values[:-1, :, 0], outcome)
    return by_decision({**rollout, **targets}), {"critic/explained_variance": fit}


def learn(
    worker: Worker, rows: Minibatch, actor_rows: Columns, settings: PPOSettings, schedule: Schedule
) -> Tensors:
    """One step for each network. Nothing here waits for the device."""
    actor, critic = worker.actor.train(), worker.critic.train()
    loss, figures = actor_loss(actor, actor_rows, len(rows.rows), settings, schedule.entropy)
    gradients = {"actor": actor.gradient(loss)}
    loss, critic_figures = critic_loss(critic, rows.first(settings.critic_share))
    gradients["critic"] = critic.gradient(loss)
    return figures | critic_figures | worker.step(gradients, schedule.step_sizes)


def actor_loss(
    actor: Network, rows: Columns, size: int, settings: PPOSettings, entropy_bonus: float
) -> tuple[Tensor, Tensors]:
    """The mean over a minibatch of `size`, estimated from the rows that were drawn from it."""
    outputs, weights = actor(rows), rows["weight"] / size
    log_policy = losses.masked_log_softmax(outputs["logits"], rows["action_mask"])
    log_ratio = chosen(log_policy, rows["action"]) - rows["log_probability"]
    policy = weights @ losses.clipped_policy_loss(log_ratio, rows["advantage"], settings.clip)
    entropy = weights @ losses.entropy(log_policy)
    figures = actor.own_losses(outputs, rows, weights)
    loss = policy - entropy_bonus * entropy + sum(figures.values())
    if "win_logit" in outputs:
        win = (weights * rows["self_play"]) @ losses.win_loss(outputs["win_logit"], rows["outcome"])
        loss, figures["loss/win_chance"] = loss + settings.win_weight * win, win
    return loss, figures | {
        "loss/policy": policy,
        "policy/entropy": entropy,
        "policy/kl": weights @ losses.approximate_kl(log_ratio.detach()),
        "policy/clip_fraction": (weights * losses.is_clipped(log_ratio, settings.clip)).sum(),
    }


def critic_loss(critic: Network, rows: Columns) -> tuple[Tensor, Tensors]:
    outputs = critic(rows)
    errors = losses.value_loss(outputs["values"], rows["returns"])
    figures = critic.own_losses(outputs, rows, torch.full_like(errors, 1 / len(errors)))
    figures["loss/value"] = errors.mean()
    return torch.stack(list(figures.values())).sum(), figures
