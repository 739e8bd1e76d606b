"""Muon for a network's hidden matrices, and Adam for its other weights."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from guinote_train.network import HIDDEN_MATRICES, SuitNetwork

_MOMENTUM = 0.9
_MAX_GRADIENT_NORM = 1.0
_ADAM_STATE = ("step", "exp_avg", "exp_avg_sq")


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push each square matrix's singular values towards 1, by Muon's Newton-Schulz iteration."""
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


class Optimiser:
    """Torch's own Muon takes one matrix at a time. Here they are all one size, so one call does."""

    def __init__(self, network: SuitNetwork) -> None:
        named = dict(network.named_parameters())
        self.weights = list(named.values())
        self._hidden = [named.pop(name) for name in HIDDEN_MATRICES]
        self._others = named
        self._momentum = torch.zeros_like(_stack(self._hidden))
        self._adam = torch.optim.Adam(named.values(), betas=(0.9, 0.99), fused=True)
        for weight in named.values():
            zeros = torch.zeros(()), torch.zeros_like(weight), torch.zeros_like(weight)
            self._adam.state[weight] = dict(zip(_ADAM_STATE, zeros, strict=True))

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor], adam_rate: float, muon_rate: float) -> float:
        """Follow the gradients, and return their norm."""
        for weight, gradient in zip(self.weights, gradients, strict=True):
            weight.grad = gradient
        norm = torch.nn.utils.clip_grad_norm_(self.weights, _MAX_GRADIENT_NORM, foreach=True)
        self._adam.param_groups[0]["lr"] = adam_rate
        self._adam.step()

        gradient = _stack([weight.grad for weight in self._hidden if weight.grad is not None])
        self._momentum.mul_(_MOMENTUM).add_(gradient)
        update = orthogonalise(gradient.add_(self._momentum, alpha=_MOMENTUM)).flatten()
        parts = update.split([weight.numel() for weight in self._hidden])
        for weight, part in zip(self._hidden, parts, strict=True):
            weight.sub_(part.view_as(weight), alpha=muon_rate)
        return float(norm)

    def state(self) -> Mapping[str, Tensor]:
        """The live tensors, to save or to copy into."""
        return {"muon.momentum": self._momentum} | {
            f"adam.{name}.{part}": self._adam.state[weight][part]
            for name, weight in self._others.items()
            for part in _ADAM_STATE
        }


def _stack(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten(end_dim=-3) for tensor in tensors])
