"""Muon for the hidden matrices that a network names, and Adam for its other parameters."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam  # the class would import torch's compiler, which takes seconds

from guinote_env import GuinoteError
from guinote_train.networks.interface import Network, Tensors
from guinote_train.ppo.schedule import StepSizes

_MOMENTUM = 0.9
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


class Optimiser:
    """Torch's own Muon takes one matrix at a time. Here one call takes all those of a shape."""

    def __init__(self, network: Network) -> None:
        named = network.trainable()
        sizes = [each.numel() for each in named.values()]
        self._gradient = torch.zeros(sum(sizes), device=network.device)
        for weight, part in zip(named.values(), self._gradient.split(sizes), strict=True):
            weight.grad = part.view(weight.shape)
        hidden = {id(each) for each in getattr(network.module, "hidden_matrices", list)()}
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for name, weight in list(named.items()):
            if id(weight) in hidden:
                by_shape[weight.shape[-2:]].append(named.pop(name))
        if any(len(shape) < 2 for shape in by_shape):
            raise GuinoteError(f"{network} lists a vector in hidden_matrices: leave its biases out")
        self._muon = [(group, torch.zeros_like(_stack(group))) for group in by_shape.values()]
        self._others = named
        self._adam = {
            "step": [weight.new_zeros(()) for weight in named.values()],
            "exp_avg": [torch.zeros_like(weight) for weight in named.values()],
            "exp_avg_sq": [torch.zeros_like(weight) for weight in named.values()],
        }

    @torch.no_grad()
    def step(self, gradient: Tensor, sizes: StepSizes) -> Tensor:
        """Follow the gradient, and return its norm before it was clipped."""
        norm = gradient.norm()
        torch.mul(gradient, (_MAX_GRADIENT_NORM / (norm + 1e-6)).clamp(max=1), out=self._gradient)
        self._step_adam(sizes.adam)
        for group, momentum in self._muon:
            _step_muon(group, momentum, sizes.muon)
        return norm

    def _step_adam(self, size: float) -> None:
        weights: list[Tensor] = list(self._others.values())
        adam(
            weights,
            _gradients(weights),
            exp_avgs=self._adam["exp_avg"],
            exp_avg_sqs=self._adam["exp_avg_sq"],
            max_exp_avg_sqs=[],
            state_steps=self._adam["step"],
            lr=size,
            beta1=0.9,
            beta2=0.99,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
            fused=True,
        )

    def state(self) -> Tensors:
        """The live tensors, to save or to copy into."""
        momenta = enumerate(momentum for _, momentum in self._muon)
        return {f"muon.momentum{index or ''}": each for index, each in momenta} | {
            f"adam.{name}.{part}": tensor
            for part, tensors in self._adam.items()
            for name, tensor in zip(self._others, tensors, strict=True)
        }


def _step_muon(weights: Sequence[Tensor], momentum: Tensor, size: float) -> None:
    gradient = _stack(_gradients(weights))
    momentum.mul_(_MOMENTUM).add_(gradient)
    update = orthogonalise(gradient.add_(momentum, alpha=_MOMENTUM)).flatten()
    for weight, part in zip(weights, update.split([each.numel() for each in weights]), strict=True):
        weight.sub_(part.view(weight.shape), alpha=size)


def _gradients(weights: Sequence[Tensor]) -> list[Tensor]:
    return [weight.grad for weight in weights if weight.grad is not None]


def _stack(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.reshape(-1, *tensor.shape[-2:]) for tensor in tensors])
