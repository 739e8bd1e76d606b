"""A network's compiled forward and backward passes, with any torch loss between them."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from guinote_agents.kernels.network import CHUNK, Weights, aligned_zeros, forward, new_layers
from guinote_agents.policy.architecture import kernel_array, kernel_weights
from guinote_env.lowlevel import SUITS, Floats, Ints
from guinote_train.kernels.backward import backward
from guinote_train.networks.suit import SuitNetwork

# Rows between a forward and a backward pass. More would push their layers out of the cache.
_PIECE = 64 * CHUNK
_MATRICES = ("to_rows", "own", "suit_out", "table_out")


class Passes:
    """One thread's room for running one network."""

    def __init__(self, network: SuitNetwork) -> None:
        self._arrays = {name: each.numpy() for name, each in network.state_dict().items()}
        self._outputs = SUITS * len(network.suit_out_bias) + len(network.table_out_bias)
        self.refresh()
        self._chunk_layers = new_layers(self._weights, CHUNK)
        self._piece_layers = new_layers(self._weights, _PIECE)

    def refresh(self) -> None:
        """Take up the network's current weights."""
        self._weights = kernel_weights(self._arrays)

    def outputs(self, inputs: Ints) -> Floats:
        outputs = np.empty((len(inputs), self._outputs), np.float32)
        forward(self._weights, inputs, self._chunk_layers, outputs)
        return outputs

    def gradients(
        self, inputs: Ints, rows: Ints, loss: Callable[[Tensor, Ints], Tensor]
    ) -> list[Tensor]:
        """Of the sum of `loss(outputs, piece)` over pieces of `rows`."""
        self.refresh()
        transposed = _transposed(self._weights)
        sums = Weights(*(aligned_zeros(each.size).reshape(each.shape) for each in self._weights))
        for start in range(0, len(rows), _PIECE):
            piece = rows[start : start + _PIECE]
            chosen, outputs = inputs[piece], torch.empty(len(piece), self._outputs)
            forward(self._weights, chosen, self._piece_layers, outputs.numpy())
            (errors,) = torch.autograd.grad(loss(outputs.requires_grad_(), piece), outputs)
            backward(transposed, chosen, self._piece_layers, errors.contiguous().numpy(), sums)
        return [
            torch.from_numpy(getattr(sums, name)[..., : array.shape[-1]]).contiguous()
            for name, array in self._arrays.items()
        ]


def _transposed(weights: Weights) -> Weights:
    levels, width = weights.mix_bias.shape
    matrices = {name: getattr(weights, name) for name in _MATRICES}
    matrices["mix"] = weights.mix.reshape(levels, -1, width)
    return weights._replace(**{name: kernel_array(each.mT) for name, each in matrices.items()})
