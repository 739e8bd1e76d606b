"""The actors of a training run, read from its folder without the trainer."""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, Field, ValidationError

from guinote_agents.policy.file import PolicyHeader, check_weights, parse_header, read_policy
from guinote_agents.policy.migration import present_checkpoint
from guinote_agents.policy.onnx import is_onnx, read_header, read_model
from guinote_agents.policy.tensor_file import Arrays, file_digest, kind_of, read_tensors, release
from guinote_env import GuinoteError

CHECKPOINT_NAME = "checkpoint.safetensors"
CHECKPOINT_VERSION = 3
ACTOR_PREFIX = "model.actor."  # of the built-in network's tensors in a checkpoint
ONNX_TENSOR = "onnx.actor"  # the bytes of a user's network, as a model
WEIGHTS_VERSION = 1  # of a kept actor that is the state dict of a user's module
# In a kept actor's `origin`, where it outlasts the change from weights to an ONNX model.
WEIGHTS_DIGEST = "weights_sha256"
_TOLERANCE = 1e-9
# The settings that stay as they are when a run is resumed.
_LASTING = ("seed", "start", "rules.", "ppo.", "network.width", "network.blocks")

# The weights of the built-in network or of a user's module, or an ONNX model.
Actor: TypeAlias = tuple[PolicyHeader, Arrays | bytes]


def is_run(path: Path) -> bool:
    """A run's folder, or its checkpoint under any name."""
    # Unlike pathlib's, these never raise.
    if os.path.isfile(path):  # noqa: PTH113
        return kind_of(path) == "checkpoint"
    return os.path.exists(path / CHECKPOINT_NAME)  # noqa: PTH110


def read_actor(path: Path) -> Actor:
    """From a policy file or an ONNX model. The content tells which."""
    if is_onnx(path):
        model = read_model(path)
        return read_header(path, model), model
    return read_policy(path)


def kept_actor_path(folder: Path, steps: int, as_onnx: bool) -> Path:
    return folder / "actors" / f"{steps}.{'onnx' if as_onnx else 'safetensors'}"


def actor_header(recipe_name: str, settings: Mapping[str, Any], steps: int) -> PolicyHeader:
    """From a run's settings by dotted name."""
    if own := settings.get("network.actor"):
        network = {"architecture": own}
    else:
        network = {name: settings[f"network.{name}"] for name in ("width", "blocks")}
    origin = {"release": release(), "recipe": recipe_name, "steps": steps}
    return PolicyHeader.model_validate(
        {
            **network,
            "players": settings["rules.players"],
            "decks": sorted(set(settings.get("mix.decks") or [settings["rules.deck"]])),
            "plays": settings.get("plays") or "best",
            "origin": origin | {"settings": dict(settings)},
        }
    )


class Snapshot(BaseModel):
    """How far a run had come when it stored an actor."""

    steps: int = Field(default=0, ge=0, lt=2**63)
    seconds: float = Field(default=0.0, ge=0, allow_inf_nan=False)
    weights_sha256: str | None = None  # of a kept actor. The first runs noted none


class _Budget(BaseModel):
    steps: int | None = Field(default=None, gt=0)
    minutes: float | None = Field(default=None, gt=0)


class CheckpointHeader(BaseModel):
    release: str
    recipe_name: str
    overrides: dict[str, Any]
    settings: dict[str, Any]
    progress: dict[str, Any]
    opponents: list[str]  # what decides each frozen seat's play
    actors: list[Snapshot] = []


@contextmanager
def checking_header(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        fault = error.errors()[0]["loc"][:1] if isinstance(error, ValidationError) else [error]
        raise GuinoteError(
            f"{path} has a header that this release cannot use"
            f" ({''.join(map(str, fault)) or 'settings'}): upgrade guinote"
        ) from None


class Run:
    """One reading of a checkpoint, so that a run which is still training gives one answer."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        """From a run's folder, or from the checkpoint itself. `name` is a spec for that path."""
        self.path, self.name = path, name or str(path)
        self.file = path / CHECKPOINT_NAME if path.is_dir() else path
        if not is_run(path):
            raise GuinoteError(
                f"there is no run in {path}: give the --out folder of `guinote train`"
            )
        stored = read_tensors(self.file, "checkpoint", CHECKPOINT_VERSION)
        with checking_header(self.file):
            fields, self.arrays = present_checkpoint(*stored)
            self.stored = header = CheckpointHeader.model_validate(fields)
            self.last, self.kept = Snapshot(**header.progress), header.actors  # oldest first
            self._budget = _Budget.model_validate(header.settings)
            self._header = actor_header(header.recipe_name, header.settings, self.last.steps)
        self.actor_spec: str | None = header.settings.get("network.actor")

    @property
    def plays_by_torch(self) -> bool:
        """Whether its last actor is a user's module, with no ONNX model."""
        return not self._header.is_built_in and ONNX_TENSOR not in self.arrays

    def fraction(self, snapshot: Snapshot) -> float:
        """Of the current budget. The last update may take it past 1."""
        if self._budget.minutes:
            return snapshot.seconds / (60 * self._budget.minutes)
        return snapshot.steps / (self._budget.steps or 1)

    def at(self, fraction: float) -> Snapshot:
        """The first stored actor at or past this fraction of the budget."""
        if fraction < 1:
            self.check_kept()
        for snapshot in (*self.kept, self.last):
            if self.fraction(snapshot) >= fraction - _TOLERANCE:
                return snapshot
        raise GuinoteError(
            f"the run in {self.path} has not got to {fraction:g} of its budget, only to"
            f" {self.fraction(self.last):.3g}: ask for less, or resume it"
        )

    def snapshots(self) -> list[Snapshot]:
        """Of every actor that can play, oldest first."""
        return [*(each for each in self.kept if each.steps != self.last.steps), self.last]

    def name_of(self, snapshot: Snapshot) -> str:
        """The shortest spec that loads this actor."""
        if snapshot.steps == self.last.steps:
            return self.name
        for digits in range(1, 9):
            fraction = math.floor((self.fraction(snapshot) + _TOLERANCE / 2) * 10**digits)
            if fraction < 10**digits and self.at(fraction / 10**digits) == snapshot:
                return f"{self.name}@0.{fraction:0{digits}}".removesuffix(".0")
        return str(self._kept_path(snapshot))  # it lies past a budget that was cut

    def check_kept(self) -> None:
        if not self.kept:
            raise GuinoteError(
                f"the run in {self.path} kept no earlier actors: only its last one can play,"
                f" as plain {self.name}"
            )

    def last_actor(self) -> Actor:
        if ONNX_TENSOR in self.arrays:
            model = self.arrays[ONNX_TENSOR].tobytes()
            return read_header(self.file, model), model
        weights = {
            name.removeprefix(ACTOR_PREFIX): array
            for name, array in self.arrays.items()
            if name.startswith(ACTOR_PREFIX)
        }
        if self._header.is_built_in:
            check_weights(self.file, self._header, weights)
        return self._header, weights

    def kept_actor(self, snapshot: Snapshot) -> tuple[Actor, str]:
        """With its file's digest. Beside a checkpoint that was copied may lie another run's."""
        path = self._kept_path(snapshot)
        actor = self._read_kept(path)
        if not self._has_kept(snapshot, actor[0]):
            raise GuinoteError(
                f"{path} is not the actor that the run in {self.path} kept, but another run's:"
                " copy a run's whole folder, and not its checkpoint alone"
            )
        return actor, file_digest(path)

    def _kept_path(self, snapshot: Snapshot) -> Path:
        kinds = [False] if self._header.is_built_in else [True, False]
        paths = [kept_actor_path(self.file.parent, snapshot.steps, each) for each in kinds]
        if not (found := [path for path in paths if path.exists()]):
            raise GuinoteError(
                f"the run in {self.path} lacks its kept actor {paths[-1]}: copy its whole folder"
            )
        return found[0]

    def _read_kept(self, path: Path) -> Actor:
        if path.suffix == ".onnx" or self._header.is_built_in:
            return read_actor(path)
        fields, weights = read_tensors(path, "weights", WEIGHTS_VERSION)
        # The run says which class this is. What a lone file names is never imported.
        return parse_header(path, fields | {"architecture": self._header.architecture}), weights

    def _has_kept(self, snapshot: Snapshot, header: PolicyHeader) -> bool:
        """Where the run noted no digest, the settings must tell."""
        if snapshot.weights_sha256 or WEIGHTS_DIGEST in header.origin:
            return snapshot.weights_sha256 == header.origin.get(WEIGHTS_DIGEST)
        own, theirs = self._header.origin["settings"], header.origin.get("settings")
        shared = own.keys() & theirs.keys() if isinstance(theirs, dict) else set()
        return all(
            own[name] == header.origin["settings"][name]
            for name in shared
            if name.startswith(_LASTING)
        )
