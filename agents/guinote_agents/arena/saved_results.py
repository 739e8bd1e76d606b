"""An evaluation's results so far, kept in a file so that a long one can go on after a stop."""

import json
import time
from pathlib import Path
from typing import Any

from guinote_agents.arena.evaluation import Outcomes
from guinote_agents.policy.tensor_file import read_tensors, write_tensors
from guinote_configs.rules import DEFAULTS
from guinote_env import GuinoteError
from guinote_env.support.errors import brief

FORMAT_VERSION = 1
_SECONDS_BETWEEN_SAVES = 5.0


class SavedResults:
    """The first so many hands and matches. Deal i depends on i alone, so any prefix stands."""

    def __init__(self, path: Path | None, identity: dict[str, Any], totals: dict[str, int]) -> None:
        """`identity` is all that decides the results. `totals` are of "hands" and "matches"."""
        self._path, self._identity = path, json.loads(json.dumps(identity))
        stored = self._read(path) if path is not None and path.exists() else {}
        self._counts, self._outcomes = dict.fromkeys(totals, 0), dict[str, Outcomes]()
        for kind, total in totals.items():
            size = max(total, len(stored[kind].won)) if stored else total
            self._outcomes[kind] = Outcomes.empty(size, matches=kind == "matches")
        for kind, part in stored.items():
            self._append(kind, part)
        self.save()  # a path that cannot be written is refused before any work

    def _read(self, path: Path) -> dict[str, Outcomes]:
        header, arrays = read_tensors(path, "evaluation", FORMAT_VERSION)
        if not any(array.size for array in arrays.values()):
            return {}  # an attempt that failed at once binds nobody
        header = self._brought_up_to_date(header)
        if unknown := [name for name in header if name not in self._identity]:
            raise GuinoteError(
                f"{path} is from an evaluation with {brief(unknown[0])}, which this release lacks:"
                " upgrade guinote"
            )
        for name, value in self._identity.items():
            if name != "fingerprints" and header.get(name) != value:
                raise GuinoteError(
                    f"{path} is from an evaluation with {name} {header.get(name)}, not {value}:"
                    " repeat that one, or choose another checkpoint"
                )
        found = self._identity["fingerprints"]
        if (stored := header["fingerprints"]) != found:
            is_first_same = isinstance(stored, list) and stored[:1] == found[:1]
            raise GuinoteError(
                f"{path} is from an evaluation in which {header['agents'][is_first_same]} had other"
                " code, arguments or data: put those back, or choose another checkpoint. If what"
                " changed does not decide its play, give it a `fingerprint`"
            )
        return {
            kind: Outcomes(*(arrays[f"{kind}.{column}"] for column in Outcomes._fields))
            for kind in ("hands", "matches")
        }

    def _brought_up_to_date(self, header: dict[str, Any]) -> dict[str, Any]:
        if "fingerprints" not in header:
            # The first files have none, and call a run in ./policy just "policy".
            for name in ("agents", "files"):
                then = json.loads(json.dumps(self._identity[name]).replace('"./', '"'))
                header |= {name: self._identity[name]} if header.get(name) == then else {}
            header |= {"fingerprints": self._identity["fingerprints"]}
        return DEFAULTS | header  # for options of the rules that are younger than the file

    def count(self, kind: str) -> int:
        return self._counts[kind]

    def add(self, kind: str, part: Outcomes) -> None:
        self._append(kind, part)
        if time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES:
            self.save()

    def _append(self, kind: str, part: Outcomes) -> None:
        start = self._counts[kind]
        for column, values in zip(self._outcomes[kind].columns(), part.columns(), strict=True):
            column[start : start + len(values)] = values
        self._counts[kind] += len(part.won)

    def first(self, kind: str, count: int) -> Outcomes:
        return self._outcomes[kind].first(count)

    def save(self) -> None:
        if self._path is not None:
            arrays = {
                f"{kind}.{column}": array
                for kind, count in self._counts.items()
                for column, array in self.first(kind, count)._asdict().items()
            }
            write_tensors(self._path, "evaluation", FORMAT_VERSION, self._identity, arrays)
        self._saved_at = time.monotonic()
