"""Generalised advantage estimation, and importance sampling of decisions by their advantages."""

import torch
from torch import Tensor

_UNIFORM_PART = 0.3  # of the chance to be drawn, so that no weight is huge


def gae(rewards: Tensor, values: Tensor, done: Tensor, lam: float) -> Tensor:
    """By turn and hand, without a discount. `values` has one more turn, to bootstrap from."""
    goes_on = ~done
    errors = rewards + goes_on * values[1:] - values[:-1]
    for turn in reversed(range(len(errors) - 1)):
        errors[turn] += lam * goes_on[turn] * errors[turn + 1]
    return errors


def normalised(advantages: Tensor) -> Tensor:
    return (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)


def explained_variance(values: Tensor, returns: Tensor) -> Tensor:
    return 1 - (returns - values).var(correction=0) / (returns.var(correction=0) + 1e-8)


def importance_weights(
    advantages: Tensor, log_probabilities: Tensor, share: float, generator: torch.Generator
) -> Tensor:
    """Draw about `share` of the decisions: most teach the actor little, as it was sure of them.

    A weight is 0 for one left out, else 1 over its chance to be drawn, so the gradient has no bias.
    """
    if share == 1:
        return torch.ones_like(advantages)
    sizes = advantages.abs() * (1 - log_probabilities.exp())
    relative = sizes / (sizes.mean() + 1e-12)
    chances = (share * (_UNIFORM_PART + (1 - _UNIFORM_PART) * relative)).clamp(max=1)
    return (
        torch.rand(chances.shape, generator=generator, device=chances.device) < chances
    ) / chances
