"""The built-in network's inputs as bits, which is how its compiled passes read them."""

import numpy as np
from numpy.typing import NDArray

from guinote_agents.kernels.inference import input_words, write_inputs
from guinote_env.lowlevel import Bytes, Ints
from guinote_train.kernels import kernel


@kernel
def pack_rows(sources: Bytes, trump_at: int, positions: NDArray[np.uint16]) -> tuple[Ints, Ints]:
    """Each row's words, and its trump. `positions` are by trump."""
    words = np.empty((len(sources), input_words(positions.shape[1])), np.int64)
    trumps = np.zeros(len(sources), np.int64)
    for row in range(len(sources)):
        for suit in range(len(positions)):
            trumps[row] += suit * sources[row, trump_at + suit]
        write_inputs(sources[row], trumps[row], positions[trumps[row]], words[row])
    return words, trumps
