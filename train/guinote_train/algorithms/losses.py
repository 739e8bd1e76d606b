"""Pure functions of tensors. Each gives one value for each decision."""

import torch
from torch import Tensor
from torch.nn import functional

_ILLEGAL = -1e9  # finite, so that a probability of 0 times its logarithm is 0


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    return torch.where(mask, logits, _ILLEGAL)


def masked_log_softmax(logits: Tensor, mask: Tensor) -> Tensor:
    """The logarithm of each action's probability, with no probability left for an illegal one.

    Args:
        logits: Of shape (rows, 56).
        mask: Booleans of that shape, true for a legal action.

    Returns:
        A tensor of that shape. An illegal action has a very low number, which is still finite.
    """
    return masked(logits, mask).log_softmax(dim=1)


def chosen(values: Tensor, actions: Tensor) -> Tensor:
    """From a value for each action, pick that of the action which was taken.

    Args:
        values: Of shape (..., 56).
        actions: The actions' numbers, as int64, of shape (...).

    Returns:
        A tensor in the shape of `actions`.
    """
    return values.gather(-1, actions[..., None])[..., 0]


def clipped_policy_loss(log_ratio: Tensor, advantage: Tensor, clip: float) -> Tensor:
    """PPO's surrogate: no gain from moving a probability further than `clip` from the rollout's."""
    ratio = log_ratio.exp()
    return -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)


def entropy(log_policy: Tensor) -> Tensor:
    return -(log_policy.softmax(dim=1) * log_policy).sum(dim=1)  # `exp` is slow where it gives 0


def kl_divergence(log_policy: Tensor, log_other: Tensor) -> Tensor:
    return (log_policy.softmax(dim=1) * (log_policy - log_other)).sum(dim=1)


def win_loss(win_logit: Tensor, outcome: Tensor) -> Tensor:
    """Cross-entropy against an outcome from -1 to 1."""
    won = (outcome + 1) / 2
    return functional.binary_cross_entropy_with_logits(win_logit, won, reduction="none")


def value_loss(values: Tensor, returns: Tensor) -> Tensor:
    """A critic with one value predicts only the first return, which is the outcome."""
    return (values - returns[:, : values.shape[1]]).square().mean(dim=1)


def imitation_loss(log_policy: Tensor, target_policy: Tensor) -> Tensor:
    return -(target_policy * log_policy).sum(dim=1)


def approximate_kl(log_ratio: Tensor) -> Tensor:
    return log_ratio.exp() - 1 - log_ratio


def is_clipped(log_ratio: Tensor, clip: float) -> Tensor:
    return (log_ratio.exp() - 1).abs() > clip
