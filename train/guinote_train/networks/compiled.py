"""The built-in network behind the same interface, with compiled passes in place of torch's."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from guinote_agents.kernels.network import (
    CHUNK,
    Layers,
    Weights,
    aligned_zeros,
    forward,
    new_layers,
)
from guinote_agents.policy.architecture import kernel_array
from guinote_env.lowlevel import SUITS, Floats, Ints
from guinote_train.kernels.backward import backward
from guinote_train.kernels.packing import pack_rows
from guinote_train.networks.interface import Arrays, Columns, Network, Tensors
from guinote_train.networks.suit import TRUMP, SuitNetwork

_MATRICES = ("to_rows", "own", "suit_out", "table_out")


class CompiledNetwork(Network):
    """For the CPU only."""

    module: SuitNetwork

    def __init__(self, module: SuitNetwork, role: str, name: str) -> None:
        super().__init__(module, role, name)
        self._positions = module.inputs.positions()
        self._spare_layers: list[Layers] = []  # fresh memory would cost a page fault a row
        self._arrays = _ParameterArrays(list(module.parameters()))

    def encode(self, arrays: Arrays) -> Tensors:
        parts = [arrays[name] for name in self.inputs.values()]
        sources = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
        words, trumps = pack_rows(
            sources, TRUMP.start, self._positions, self.module.inputs.has_facts
        )
        packed = {f"{self.role}_bits": words, "trump": trumps}
        packed |= {name: arrays[name] for name in self.targets.values() if name in arrays}
        return {name: torch.from_numpy(each) for name, each in packed.items()}

    def forward(self, columns: Columns) -> Tensors:
        words, weights = columns[f"{self.role}_bits"].numpy(), self._arrays.for_kernels()
        if torch.is_grad_enabled():
            passed = words, weights, self._spare_layers, *self._arrays.parameters
            outputs = _Passes.apply(*passed)  # type: ignore[no-untyped-call]
        else:
            outputs = _outputs(weights, words, new_layers(weights, CHUNK))
        return self.module.named(outputs, columns["trump"])


class _ParameterArrays:
    """Views of the parameters, made once: each call to torch lets another thread take the GIL."""

    def __init__(self, parameters: list[nn.Parameter]) -> None:
        self.parameters = parameters
        self._views = Weights(*(each.detach().numpy() for each in parameters))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.parameters,)  # so a copy views the copied parameters

    def for_kernels(self) -> Weights:
        """Torch's memory is aligned, so only the padded matrices are copies."""
        return self._views._replace(
            suit_out=kernel_array(self._views.suit_out, padded=True),
            table_out=kernel_array(self._views.table_out, padded=True),
        )


class _Passes(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, words: Ints, weights: Weights, reserve: list[Layers], *parameters: Tensor
    ) -> Tensor:
        layers = reserve.pop() if reserve else None
        if layers is None or layers.mixed.shape[1] < len(words):
            layers = new_layers(weights, len(words) + len(words) // 8)
        ctx.kept = weights, words, layers, reserve, [each.shape[-1] for each in parameters]
        return _outputs(weights, words, layers)

    @staticmethod
    def backward(ctx: Any, *errors: Tensor) -> tuple[Tensor | None, ...]:
        weights, words, layers, reserve, columns = ctx.kept
        del ctx.kept
        sums = Weights(*(aligned_zeros(each.size).reshape(each.shape) for each in weights))
        backward(_transposed(weights), words, layers, errors[0].contiguous().numpy(), sums)
        reserve.append(layers)
        unpadded = (each[..., :count] for each, count in zip(sums, columns, strict=True))
        return (
            None,
            None,
            None,
            *(torch.from_numpy(np.ascontiguousarray(each)) for each in unpadded),
        )


def _outputs(weights: Weights, words: Ints, layers: Layers) -> Tensor:
    count = SUITS * len(weights.suit_out_bias) + len(weights.table_out_bias)
    outputs: Floats = np.empty((len(words), count), np.float32)
    forward(weights, words, layers, outputs)
    return torch.from_numpy(outputs)


def _transposed(weights: Weights) -> Weights:
    levels, width = weights.mix_bias.shape
    matrices = {name: getattr(weights, name) for name in _MATRICES}
    matrices["mix"] = weights.mix.reshape(levels, -1, width)
    return weights._replace(**{name: kernel_array(each.mT) for name, each in matrices.items()})
