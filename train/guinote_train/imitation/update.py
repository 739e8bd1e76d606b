"""One update of behaviour cloning: the teacher's decisions, the loss and the steps."""

import torch
from torch import Tensor

from guinote_env.lowlevel import derive
from guinote_train.imitation.teacher import Teacher
from guinote_train.networks.interface import Columns, Network, Tensors
from guinote_train.ppo import losses
from guinote_train.ppo.rollout import RolloutBuffer, shuffled
from guinote_train.ppo.schedule import Schedule
from guinote_train.ppo.update import critic_loss, values_of, with_targets
from guinote_train.ppo.worker import Worker
from guinote_train.runs.recipe import PPOSettings

_CHUNK = 1024  # rows at a time, which bounds a large network's memory


@torch.no_grad()
def demonstrate(worker: Worker, teacher: Teacher, settings: PPOSettings, key: int) -> Tensors:
    """The teacher decides in every hand. The critic watches, so that PPO can go on from here."""
    actor, critic, rollout = worker.actor, worker.critic.eval(), RolloutBuffer(settings.turns)
    for turn in range(settings.turns):
        seen = worker.observe(actor, critic)
        advice = worker.on_device(teacher.advise(worker.env.views(), derive(key, turn)))
        rollout.put(turn, seen | advice | {"values": values_of(critic, seen)})
        rollout.put(turn, results := worker.act(advice["action"]))
        teacher.forget(results["done"].numpy(force=True))
    last_values = values_of(critic, worker.observe(critic))
    return with_targets(rollout, last_values, settings.lam, shaping=0)[0]


def update(
    worker: Worker, decisions: Columns, settings: PPOSettings, schedule: Schedule
) -> list[Tensors]:
    """Return each minibatch's figures. Records have no returns, so they teach no critic."""
    actor, critic, steps = worker.actor.train(), worker.critic.train(), []
    for _ in range(settings.epochs):
        for rows in shuffled(decisions, settings.minibatches, worker.generator):
            loss, figures = actor_loss(actor, rows, settings.win_weight)
            gradients = {"actor": actor.gradient(loss)}
            if "returns" in decisions:
                loss, critic_figures = critic_loss(critic, rows.first(settings.critic_share))
                gradients["critic"], figures = critic.gradient(loss), figures | critic_figures
            steps.append(figures | worker.step(gradients, schedule.step_sizes))
    return steps


def actor_loss(actor: Network, rows: Columns, win_weight: float) -> tuple[Tensor, Tensors]:
    outputs = actor(rows)
    log_policy = losses.masked_log_softmax(outputs["logits"], rows["action_mask"])
    errors = losses.imitation_loss(log_policy, rows["target_policy"])
    figures = {"loss/imitation": errors.mean()}
    if set(actor.targets.values()) <= set(rows):  # records hold no state
        figures |= actor.own_losses(outputs, rows, torch.full_like(errors, 1 / len(errors)))
    loss = torch.stack(list(figures.values())).sum()
    if "win_logit" in outputs:
        figures["loss/win_chance"] = losses.win_loss(outputs["win_logit"], rows["outcome"]).mean()
        loss = loss + win_weight * figures["loss/win_chance"]
    return loss, figures


@torch.no_grad()
def agreement(actor: Network, decisions: Columns) -> float:
    """The share of these decisions in which the actor's best action is the one that was taken."""
    hits = []
    for start in range(0, len(decisions["action"]), _CHUNK):
        rows = {name: column[start : start + _CHUNK] for name, column in decisions.items()}
        log_policy = losses.masked_log_softmax(actor.eval()(rows)["logits"], rows["action_mask"])
        hits.append(log_policy.argmax(dim=1) == rows["action"])
    return torch.cat(hits).float().mean().item()
