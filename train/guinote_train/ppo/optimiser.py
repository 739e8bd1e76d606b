"""Muon for a network's hidden matrices, and Adam for its other weights."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam  # the class would import torch's compiler, which takes seconds

from guinote_train.networks.suit import HIDDEN_MATRICES, SuitNetwork

_MOMENTUM = 0.9
_MAX_GRADIENT_NORM = 1.0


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
        self._adam = {
            "step": [torch.zeros(()) for _ in named],
            "exp_avg": [torch.zeros_like(weight) for weight in named.values()],
            "exp_avg_sq": [torch.zeros_like(weight) for weight in named.values()],
        }

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor], adam_rate: float, muon_rate: float) -> float:
        """Follow the gradients, and return their norm."""
        for weight, gradient in zip(self.weights, gradients, strict=True):
            weight.grad = gradient
        norm = torch.nn.utils.clip_grad_norm_(self.weights, _MAX_GRADIENT_NORM, foreach=True)
        self._step_adam(adam_rate)
        self._step_muon(muon_rate)
        return float(norm)

    def _step_adam(self, rate: float) -> None:
        weights: list[Tensor] = list(self._others.values())
        adam(
            weights,
            _gradients(weights),
            exp_avgs=self._adam["exp_avg"],
            exp_avg_sqs=self._adam["exp_avg_sq"],
            max_exp_avg_sqs=[],
            state_steps=self._adam["step"],
            lr=rate,
            beta1=0.9,
            beta2=0.99,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
            fused=True,
        )

    def _step_muon(self, rate: float) -> None:
        gradient = _stack(_gradients(self._hidden))
        self._momentum.mul_(_MOMENTUM).add_(gradient)
        update = orthogonalise(gradient.add_(self._momentum, alpha=_MOMENTUM)).flatten()
        parts = update.split([weight.numel() for weight in self._hidden])
        for weight, part in zip(self._hidden, parts, strict=True):
            weight.sub_(part.view_as(weight), alpha=rate)

    def state(self) -> Mapping[str, Tensor]:
        """The live tensors, to save or to copy into."""
        return {"muon.momentum": self._momentum} | {
            f"adam.{name}.{part}": tensor
            for part, tensors in self._adam.items()
            for name, tensor in zip(self._others, tensors, strict=True)
        }


def _gradients(weights: Sequence[Tensor]) -> list[Tensor]:
    return [weight.grad for weight in weights if weight.grad is not None]


def _stack(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten(end_dim=-3) for tensor in tensors])
