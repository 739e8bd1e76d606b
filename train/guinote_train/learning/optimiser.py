"""Muon for the matrices that a module names, and Adam for its other parameters."""

from collections import defaultdict
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from guinote_env import GuinoteError
from guinote_train.networks.interface import Tensors
from guinote_train.runs.recipe import PPOSettings

_MOMENTUM, _SQUARES_DECAY = 0.9, 0.99
_MAX_GRADIENT_NORM = 1.0


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push each matrix's singular values towards 1, by Muon's Newton-Schulz iteration."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalise(matrices.mT).mT
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


def step_factor(role: str, progress: float, settings: PPOSettings) -> float:
    """Of `lr` and `muon_lr`, once that fraction of the budget is spent."""
    if role == "critic":
        return (1 - progress) * settings.critic_lr_factor
    return (1 - progress) * (min(1.0, progress / settings.warmup) ** 2 if settings.warmup else 1.0)


def muon_matrices(module: nn.Module, settings: PPOSettings) -> set[int]:
    """The ids of the parameters that Muon steps."""
    methods = ["hidden_matrices"] + ["input_matrices"] * settings.muon_inputs
    return {id(each) for name in methods for each in getattr(module, name, list)()}


class Optimiser:
    """It works on one flat gradient, so a parameter's layout in memory does not matter.

    Torch's own Muon takes one matrix at a time. Here one call takes all those of a shape.
    """

    def __init__(
        self, named: Mapping[str, Tensor], hidden: set[int], settings: PPOSettings
    ) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for name, weight in named.items():
            if id(weight) in hidden:
                if weight.ndim < 2:
                    raise GuinoteError(f"hidden_matrices lists the vector {name}: leave biases out")
                by_shape[weight.shape[-2:]].append(weight)
        self._settings = settings
        self._others = {name: each for name, each in named.items() if id(each) not in hidden}
        groups = [list(self._others.values()), *by_shape.values()]
        self.weights = [weight for group in groups for weight in group]  # in the gradient's order
        self._sizes = [sum(weight.numel() for weight in group) for group in groups]
        zeros = self.weights[0].new_zeros
        # Tensors, so that a CUDA graph sees them change.
        self.factor, self._steps = zeros(()), zeros(())
        self._mean, self._square = zeros(self._sizes[0]), zeros(self._sizes[0])
        self._momenta = [
            zeros(size).view(-1, *shape)
            for size, shape in zip(self._sizes[1:], by_shape, strict=True)
        ]

    @torch.no_grad()
    def step(self, gradient: Tensor) -> Tensors:
        """Follow the gradient. The result's `norm` is from before it was clipped."""
        norm = gradient.norm()
        clipped = gradient * (_MAX_GRADIENT_NORM / (norm + 1e-6)).clamp(max=1)
        plain, *stacks = clipped.split(self._sizes)
        changes = [self._settings.lr * self._adam(plain)]
        for stack, momentum in zip(stacks, self._momenta, strict=True):
            changes.append(self._settings.muon_lr * _muon(stack.view_as(momentum), momentum))
        parts = (self.factor * torch.cat(changes)).split([each.numel() for each in self.weights])
        for weight, part in zip(self.weights, parts, strict=True):
            if weight.requires_grad:
                weight.sub_(part.view(weight.shape))
        return {"norm": norm}

    def _adam(self, gradient: Tensor) -> Tensor:
        steps = self._steps.add_(1)
        mean = self._mean.lerp_(gradient, 1 - _MOMENTUM) / (1 - _MOMENTUM**steps)
        square = self._square.lerp_(gradient.square(), 1 - _SQUARES_DECAY)
        return mean / ((square / (1 - _SQUARES_DECAY**steps)).sqrt() + 1e-8)

    def state(self) -> Tensors:
        """The live tensors, to save or to copy into."""
        state = {f"muon.momentum{index or ''}": each for index, each in enumerate(self._momenta)}
        sizes = [each.numel() for each in self._others.values()]
        moments = self._mean.split(sizes), self._square.split(sizes)
        for (name, weight), mean, square in zip(self._others.items(), *moments, strict=False):
            state[f"adam.{name}.step"] = self._steps
            state[f"adam.{name}.exp_avg"] = mean.view(weight.shape)
            state[f"adam.{name}.exp_avg_sq"] = square.view(weight.shape)
        return state


def _muon(gradient: Tensor, momentum: Tensor) -> Tensor:
    momentum.mul_(_MOMENTUM).add_(gradient)
    return orthogonalise(gradient.add(momentum, alpha=_MOMENTUM)).flatten()
