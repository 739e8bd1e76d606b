"""An evaluation's results so far, kept in a file so that a long one can go on after a stop."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from guinote_agents.arena.evaluation import Outcomes
from guinote_agents.policy.tensor_file import read_tensors, write_tensors
from guinote_configs.rules import DEFAULTS
from guinote_env import GuinoteError
from guinote_env.support.errors import brief

FORMAT_VERSION = 1
_SECONDS_BETWEEN_SAVES = 5.0
_NONE = Outcomes(
    np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 2), bool), np.empty((0, 2), np.int64)
)


class SavedResults:
    """The first so many hands and matches. Deal i depends on i alone, so any prefix stands."""

    def __init__(self, path: Path | None, identity: dict[str, Any]) -> None:
        """`identity` is all that decides the results."""
        self._path, self._identity = path, json.loads(json.dumps(identity))
        self._parts = {"hands": [_NONE], "matches": [_NONE]}
        if path is not None and path.exists():
            self._read(path)
        self.save()  # a path that cannot be written is refused before any work

    def _read(self, path: Path) -> None:
        header, arrays = read_tensors(path, "evaluation", FORMAT_VERSION)
        if not any(array.size for array in arrays.values()):
            return  # an attempt that failed at once binds nobody
        header = DEFAULTS | header  # for options of the rules that are younger than the file
        if unknown := [name for name in header if name not in self._identity]:
            raise GuinoteError(
                f"{path} is from an evaluation with {brief(unknown[0])}, which this release lacks:"
                " upgrade guinote"
            )
        for name, value in self._identity.items():
            if header.get(name) != value:
                raise GuinoteError(
                    f"{path} is from an evaluation with {name} {header.get(name)}, not {value}:"
                    " repeat that one, or choose another checkpoint"
                )
        for kind in self._parts:
            columns = (arrays[f"{kind}.{column}"] for column in Outcomes._fields)
            self._parts[kind] = [Outcomes(*columns)]

    def count(self, kind: str) -> int:
        return sum(len(part.won) for part in self._parts[kind])

    def add(self, kind: str, part: Outcomes) -> None:
        self._parts[kind].append(part)
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            self.save()

    def first(self, kind: str, count: int | None = None) -> Outcomes:
        columns = zip(*self._parts[kind], strict=True)
        return Outcomes(*(np.concatenate(column)[:count] for column in columns))

    def save(self) -> None:
        if self._path is not None:
            arrays = {
                f"{kind}.{column}": array
                for kind in self._parts
                for column, array in self.first(kind)._asdict().items()
            }
            write_tensors(self._path, "evaluation", FORMAT_VERSION, self._identity, arrays)
        self._saved_at = time.monotonic()
