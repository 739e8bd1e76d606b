"""Hands in play as tensors, which one kernel steps in place on the CPU or on a GPU."""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from guinote_env import Batch, Rules, Snapshot, Views
from guinote_env.cuda.gpu import DeviceArray, differs_from_cpu, find_gpu
from guinote_env.lowlevel import (
    ACTIONS,
    HISTORY_SHAPE,
    MAX_SEATS,
    NONE,
    OBSERVATION_SIZE,
    STATE,
    STATE_SIZE,
    Bytes,
    Ints,
    States,
    derive_range,
    erase_rows,
    hands_of,
    new_states,
    views_from,
)
from guinote_train.kernels.selfplay import FIRST_FROZEN, play_row, play_rows
from guinote_train.networks.interface import Tensors

_NOISE_BITS = 24  # all that a float32 holds
_DTYPES: dict[torch.dtype, Any] = {
    torch.int64: np.int64,
    torch.int8: np.int8,
    torch.float32: np.float32,
    torch.bool: np.bool_,
}


class Hands:
    def __init__(
        self, start: Snapshot, holders: Bytes, device: torch.device, history: bool, autoreset: bool
    ) -> None:
        """`holders` says who plays each seat of each hand, as `kernels.selfplay` names them."""
        (states, keys), size = hands_of(start), len(start)

        def zeros(dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(size, *shape, dtype=dtype, device=device)

        self.device, self._autoreset = device, autoreset
        self._states = torch.tensor(states.view(np.uint8).reshape(size, -1), device=device)
        self.deal_keys, self.seeds = torch.tensor(keys, device=device), zeros(torch.int64)
        self._holders = torch.tensor(holders, device=device)
        self.rewards, self.done = zeros(torch.float32, 2), zeros(torch.bool)
        self.mover, self.holder = zeros(torch.int64), zeros(torch.int8)  # NONE once it is over
        self._mask, self._state = zeros(torch.int8, ACTIONS), zeros(torch.int8, STATE_SIZE)
        self._history = zeros(torch.int8, *(HISTORY_SHAPE if history else (0, 0)))

    def __len__(self) -> int:
        return len(self.done)

    def begin(self, key: int) -> None:
        """`key` decides every chance from here on, apart from the deals."""
        self.seeds.copy_(torch.from_numpy(derive_range(key, 0, len(self))))
        self.play(torch.full_like(self.mover, NONE))

    def play(self, actions: Tensor) -> None:
        torch.ops.guinote.play(self._autoreset, actions.contiguous(), self.tensors())

    def tensors(self) -> list[Tensor]:
        """In the kernel's order."""
        table = [self._states, self.deal_keys, self.seeds, self._holders]
        results = [self.rewards, self.done, self.mover, self.holder]
        return [*table, *results, self._mask, self._state, self._history]

    def seen(self, rows: slice = slice(None)) -> Tensors:
        """What networks may ask for. It is good until the next `play`."""
        state = self._state[rows]
        seen = {"observation": state[:, :OBSERVATION_SIZE], "state": state}
        seen["action_mask"] = self._mask[rows] != 0
        return seen | ({"history": self._history[rows]} if self._history.shape[1] else {})

    def noise(self, stream: int) -> Tensor:
        """For each hand a number from 0 to under 1, new at each turn. There are two streams."""
        return (self.seeds >> _NOISE_BITS * stream) % 2**_NOISE_BITS / 2**_NOISE_BITS

    def views(self, rows: Ints) -> Views:
        """The movers'. This waits for the device."""
        erased = new_states(len(rows))
        erase_rows(_as_states(self._states.numpy(force=True)), rows, erased)
        return views_from(erased)

    def snapshot(self) -> Snapshot:
        states, keys = (each.numpy(force=True).copy() for each in (self._states, self.deal_keys))
        return Snapshot(_as_states(states), keys)


def _as_states(content: Any) -> States:
    return content.reshape(-1).view(STATE)


def _play(autoreset: bool, actions: Tensor, tensors: list[Tensor]) -> None:
    if actions.is_cuda:
        stream = torch.cuda.current_stream(actions.device).cuda_stream
        play_on_gpu(autoreset, actions, tensors, stream)
    else:
        states, *arrays = (each.numpy() for each in tensors)
        play_rows(autoreset, actions.numpy(), _as_states(states), *arrays)


def play_on_gpu(autoreset: bool, actions: Tensor, tensors: list[Tensor], stream: int) -> None:
    states, *others = tensors
    arrays = [
        DeviceArray(each.data_ptr(), tuple(each.shape), np.dtype(_DTYPES[each.dtype]))
        for each in (actions, *others)
    ]
    arrays.insert(1, DeviceArray(states.data_ptr(), (len(states),), STATE))
    find_gpu(actions.device.index or 0).launch(play_row, len(states), [autoreset, *arrays], stream)


# As one of torch's operators, the kernel is part of any graph that torch traces.
torch.library.define(
    "guinote::play", "(bool autoreset, Tensor actions, Tensor(a!)[] tensors) -> ()"
)
torch.library.impl("guinote::play", "default", _play)


@cache
def check_device(device: torch.device) -> None:
    """Play the same hands there and on the CPU. Raises if anything differs."""
    tables = [Rules(players=players, auto_declare=True) for players in (2, 4)]
    start = Batch(tables, 300, 0).snapshot()
    holders = np.random.default_rng(0).integers(FIRST_FROZEN, size=(len(start), MAX_SEATS))
    holders[:, 0] = FIRST_FROZEN
    both = [
        Hands(start, holders.astype(np.int8), each, history=True, autoreset=True)
        for each in (torch.device("cpu"), device)
    ]
    for hands in both:
        hands.begin(0)
    for _ in range(100):
        for hands in both:
            hands.play(hands.seen()["action_mask"].byte().argmax(dim=1))
        pairs = zip(*(hands.tensors() for hands in both), strict=True)
        if not all(torch.equal(right, found.cpu()) for right, found in pairs):
            raise differs_from_cpu("game of self-play")
