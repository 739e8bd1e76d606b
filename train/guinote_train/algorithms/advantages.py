"""Generalised advantage estimation, along the turns of a table at which both sides move."""

import torch
from torch import Tensor

from guinote_train.networks.interface import Columns, Tensors


def gae(rewards: Tensor, values: Tensor, done: Tensor, lam: float) -> Tensor:
    """By turn and hand, without a discount. `values` has one more turn, to bootstrap from."""
    goes_on = ~done
    errors = list(rewards + goes_on * values[1:] - values[:-1])
    for turn in reversed(range(len(errors) - 1)):
        errors[turn] = errors[turn] + lam * goes_on[turn] * errors[turn + 1]
    return torch.stack(errors)


def critic_targets(rollout: Columns, last_values: Tensor, lam: float) -> Tensors:
    """From the mover's side. `advantages` and `returns` are pairs: the outcome, and the points."""
    rewards, done, sign = rollout["rewards"], rollout["done"], rollout["sign"]
    values = torch.cat([rollout["values"], last_values[None]])
    advantages = gae(rewards, values, done[..., None], lam)
    # With λ = 1 it is the hand's real outcome. The critic stands in where play goes on.
    expected = values[..., 0].clamp(-1, 1)
    outcome = sign * (gae(rewards[..., 0], expected, done, 1.0) + expected[:-1])
    return {
        "advantages": sign[..., None] * advantages,
        "returns": sign[..., None] * (advantages + values[:-1]),
        "outcome": outcome,
        "critic/explained_variance": explained_variance(sign * values[:-1, :, 0], outcome),
    }


def normalised(advantages: Tensor) -> Tensor:
    return (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)


def explained_variance(values: Tensor, returns: Tensor) -> Tensor:
    return 1 - (returns - values).var(correction=0) / (returns.var(correction=0) + 1e-8)
