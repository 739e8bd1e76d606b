"""The built-in network behind the same interface, with compiled passes in place of torch's."""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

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
from guinote_train.networks.interface import Columns, Network, Tensors
from guinote_train.networks.suit import TRUMP, SuitNetwork

_MATRICES = ("to_rows", "own", "suit_out", "table_out")


class CompiledNetwork(Network):
    """For the CPU only."""

    module: SuitNetwork

    def __init__(self, module: SuitNetwork, role: str, name: str) -> None:
        super().__init__(module, role, name)
        self._positions = module.inputs.positions()
        self._spare_layers = _SpareLayers()

    def encode(self, seen: Columns) -> Tensors:
        sources = np.concatenate([seen[name].numpy() for name in self.inputs.values()], axis=1)
        words, trumps = pack_rows(sources, TRUMP.start, self._positions)
        packed = {f"{self.role}_bits": torch.from_numpy(words), "trump": torch.from_numpy(trumps)}
        return packed | {name: seen[name] for name in self.targets.values() if name in seen}

    def forward(self, columns: Columns) -> Tensors:
        words = columns[f"{self.role}_bits"].numpy()
        parameters = [getattr(self.module, name) for name in Weights._fields]
        # Torch's memory is aligned, so only the padded matrices need copies.
        weights = Weights(*(each.numpy(force=True) for each in parameters))
        weights = weights._replace(
            suit_out=kernel_array(weights.suit_out, padded=True),
            table_out=kernel_array(weights.table_out, padded=True),
        )
        if torch.is_grad_enabled():
            outputs = _Passes.apply(words, weights, self._spare_layers, *parameters)  # type: ignore[no-untyped-call]
        else:
            outputs = _outputs(weights, words, new_layers(weights, CHUNK))
        return self.module.named(outputs, columns["trump"])


class _SpareLayers(list[Layers]):
    """Fresh memory would cost a page fault a row, so a network and its copies reuse theirs."""

    def __deepcopy__(self, _memo: object) -> Self:
        return self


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
