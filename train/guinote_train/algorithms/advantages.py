"""Generalised advantage estimation, along the turns of a table at which both sides move."""

import torch
from torch import Tensor

from guinote_train.networks.interface import Columns, Tensors


def gae(rewards: Tensor, values: Tensor, done: Tensor, lam: float) -> Tensor:
    """Generalised advantage estimation, without a discount.

    Args:
        rewards: Of shape (turns, hands, ...), all from the same side's point of view.
        values: That side's estimates, with one more turn to bootstrap from.
        done: Booleans, true where a hand ended at that turn.
        lam: From 0, which trusts the next value, to 1, which sums the rewards to the hand's end.

    Returns:
        The advantages, in the shape of `rewards`.

    Examples:
        >>> import torch
        >>> from guinote_train.algorithms import gae
        >>> rewards, done = torch.tensor([[0.0], [1.0]]), torch.tensor([[False], [True]])
        >>> gae(rewards, torch.zeros(3, 1), done, lam=0.5).tolist()
        [[0.5], [1.0]]
    """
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
    """Shift and scale advantages to a mean of 0 and a standard deviation of 1.

    Args:
        advantages: Of any shape. The mean and the deviation are those of all its elements.
    """
    return (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)


def explained_variance(values: Tensor, returns: Tensor) -> Tensor:
    return 1 - (returns - values).var(correction=0) / (returns.var(correction=0) + 1e-8)
