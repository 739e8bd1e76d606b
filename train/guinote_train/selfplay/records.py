"""A file of records in place of hands in play: its decisions, drawn at random."""

import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import one_hot

from guinote_env import GuinoteError, Record, observation_fields, record_arrays
from guinote_env.lowlevel import ACTIONS, DECLARE, OBSERVATION_SIZE
from guinote_env.support.memory import check_memory
from guinote_train.networks.interface import LINEUP_SIZE, Tensors
from guinote_train.runs.recipe import Recipe
from guinote_train.runs.teachers import records_to_copy

MAX_DECISIONS = 2_000_000  # about 4 GB with their histories
_HELD_OUT = 10  # one deal in so many
_AT_ONCE = 1000
_FIELDS = observation_fields(1)

Arrays = dict[str, NDArray[Any]]


class Decisions(NamedTuple):
    columns: Tensors
    training: Tensor  # rows
    held_out: Tensor


class RecordedPlay:
    """It offers what `SelfPlay` does, but no action changes what comes next."""

    is_static = False

    def __init__(self, decisions: Decisions, size: int, device: torch.device) -> None:
        self._decisions, self._size, self._device = decisions, size, device
        self._generator = torch.Generator()

    def __len__(self) -> int:
        return self._size

    def begin(self, key: int) -> None:
        self._generator.manual_seed(key)
        self._draw()

    def observe(self) -> Tensors:
        return self._seen

    def advice(self) -> Tensors:
        return {"teacher_policy": one_hot(self._seen["action"], ACTIONS).float()}

    def step(self, actions: Tensor) -> Tensors:
        outcome = self._seen["outcome"].float()
        self._draw()
        return {"outcome": outcome}

    def held_out(self) -> Iterator[Tensors]:
        return map(self._columns_of, self._decisions.held_out.split(_AT_ONCE))

    def _draw(self) -> None:
        rows, size = self._decisions.training, self._size
        drawn = rows[torch.randint(len(rows), (size,), generator=self._generator)]
        action_noise, noise = torch.rand(2, size, generator=self._generator).to(self._device)
        seen = self._columns_of(drawn)
        self._seen = seen | {
            "lineup": seen["state"].new_zeros(size, LINEUP_SIZE),
            "sign": 1.0 - 2 * (seen["seat"] % 2),
            "self_play": seen["outcome"] != 0,  # an unfinished hand tells nothing of winning
            "weight": torch.ones_like(noise),
            "action_noise": action_noise,
            "noise": noise,
        }

    def _columns_of(self, rows: Tensor) -> Tensors:
        seen = {name: each[rows].to(self._device) for name, each in self._decisions.columns.items()}
        return seen | {"observation": seen["state"][:, :OBSERVATION_SIZE]}


def read_decisions(recipe: Recipe, history: bool) -> Decisions:
    """The real choices of the recipe's teacher, at the recipe's tables."""
    path, decks = str(recipe.teacher), {each.deck for each in recipe.tables()}
    records = enumerate(records_to_copy(path, recipe.rules.players, decks, recipe.teacher_name))
    parts, count = list[Arrays](), 0
    while some := list(islice(records, _AT_ONCE)):
        parts.append(_decisions_in(some, recipe.teacher_name, history))
        if (count := count + len(parts[-1]["action"])) > MAX_DECISIONS:
            raise GuinoteError(
                f"{path} holds over {MAX_DECISIONS:,} decisions, which is the limit: use a part"
            )
    check_memory(sum(each["state"].nbytes for each in parts), f"reading {path}", "use a part")
    columns = {
        name: torch.from_numpy(np.concatenate([part.pop(name) for part in parts]))
        for name in list(parts[0])
    }
    is_held_out = columns.pop("held_out")
    if is_held_out.all() or not is_held_out.any():
        raise GuinoteError(
            f"{path} has too few deals to train on some and test on others: record 100 or more"
        )
    return Decisions(columns, (~is_held_out).nonzero()[:, 0], is_held_out.nonzero()[:, 0])


def _decisions_in(numbered: list[tuple[int, Record]], name: str | None, history: bool) -> Arrays:
    # Where one seat never saw a card, the belief learns from a fresh guess that fits all it saw.
    whole = [each if each.seat is None else Record(each.resume(seed)) for seed, each in numbered]
    arrays = record_arrays(whole, history=history, state=True)
    arrays["held_out"] = _is_held_out(arrays)
    is_copied = np.array(
        [
            [
                each.seat in (None, seat) and name in (None, player)
                for seat, player in enumerate(each.players)
            ]
            for _, each in numbered
        ]
    )[arrays["record"], arrays["seat"]]
    # A policy declares exactly at 101, so that is no decision to learn.
    mask = arrays["action_mask"] = arrays["action_mask"].astype(bool)
    mask[:, DECLARE] = False
    is_choice = (arrays["action"] != DECLARE) & (mask.sum(axis=1) > 1)
    del arrays["observation"], arrays["hand"]
    return {column: array[is_choice & is_copied] for column, array in arrays.items()}


def _is_held_out(arrays: Arrays) -> NDArray[np.bool_]:
    """By the cards at a hand's first decision, so that a duplicate deal stays together."""
    hands = np.stack([arrays["record"], arrays["hand"]], axis=1)
    _, firsts, places = np.unique(hands, axis=0, return_index=True, return_inverse=True)
    cards = arrays["observation"][firsts][:, np.r_[_FIELDS["hand"], _FIELDS["face_up"]]]
    return np.array([zlib.crc32(each.tobytes()) % _HELD_OUT == 0 for each in cards], bool)[places]
