"""A file of records as a source of decisions to copy."""

import os
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote_agents.policy.onnx import is_onnx
from guinote_agents.policy.tensor_file import kind_of
from guinote_env import GuinoteError, observation_fields, read_records, record_arrays
from guinote_env.lowlevel import DECLARE
from guinote_env.support.files import typed_path

MAX_DECISIONS = 2_000_000  # about 3.5 GB with their histories
_HELD_OUT = 10  # one deal in so many
_RECORDS_AT_ONCE = 1000
_FIELDS = observation_fields(1)

Decisions = dict[str, NDArray[Any]]


def holds_records(source: str) -> bool:
    """Any file that is no policy. Reading it then tells what is wrong with it."""
    path = typed_path(source)
    if not os.path.isfile(path):  # noqa: PTH113 (this one never raises)
        return path.suffix.lower() == ".jsonl"
    is_named_as_policy = path.suffix.lower() in (".safetensors", ".onnx")
    return not (is_named_as_policy or is_onnx(path) or kind_of(path))


def read_decisions(path: Path, players: int, history: bool) -> Iterator[Decisions]:
    """In parts: the real choices at tables of so many players. `held_out` marks some deals'."""
    records = (each for each in read_records(path) if each.rules.players == players)
    count = 0
    while part := list(islice(records, _RECORDS_AT_ONCE)):
        arrays = record_arrays(part, history=history)
        arrays["held_out"] = _is_held_out(arrays)
        # A policy declares exactly at 101, so that is no decision to learn.
        mask = arrays["action_mask"] = arrays["action_mask"].astype(bool)
        mask[:, DECLARE] = False
        is_choice = (arrays["action"] != DECLARE) & (mask.sum(axis=1) > 1)
        if (count := count + is_choice.sum()) > MAX_DECISIONS:
            raise GuinoteError(
                f"{path} holds over {MAX_DECISIONS:,} decisions, which is the limit: use a part"
            )
        yield {name: array[is_choice] for name, array in arrays.items()}


def _is_held_out(arrays: Decisions) -> NDArray[np.bool_]:
    """By the cards at a hand's first decision, so that a duplicate deal stays together."""
    hands = np.stack([arrays["record"], arrays["hand"]], axis=1)
    _, firsts, places = np.unique(hands, axis=0, return_index=True, return_inverse=True)
    cards = arrays["observation"][firsts][:, np.r_[_FIELDS["hand"], _FIELDS["face_up"]]]
    return np.array([zlib.crc32(each.tobytes()) % _HELD_OUT == 0 for each in cards], bool)[places]
