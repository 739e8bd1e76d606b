"""What a run writes into its folder: checkpoints, curves and kept actors.

A user's actor is stored as ONNX too, so that it plays without torch. Tracing it can take half a
minute, so that waits for the first checkpoint that is due. Until then its weights are kept alone.
"""

import logging
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from guinote_agents.policy.file import PolicyHeader, write_policy
from guinote_agents.policy.runs import (
    ONNX_TENSOR,
    WEIGHTS_DIGEST,
    WEIGHTS_VERSION,
    Snapshot,
    kept_actor_path,
)
from guinote_agents.policy.tensor_file import Arrays, digest_of, read_tensors, write_tensors
from guinote_env import GuinoteError
from guinote_env.support.extras import require_extra
from guinote_env.support.files import write_atomically
from guinote_env.support.signals import interruptible
from guinote_train.networks.interface import Network, arrays_of, load_into
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.curves import CurveWriter
from guinote_train.runs.objects import is_label

if TYPE_CHECKING:
    from guinote_train.exporting.onnx_model import Exporter

_WEIGHTS = "weights", WEIGHTS_VERSION  # the kind of file
_log = logging.getLogger(__name__)


class RunWriter:
    def __init__(self, run: Checkpoint, actor: Network, folder: Path, writes: bool = True) -> None:
        """Only the first of a cluster's workers `writes`."""
        self._run, self._actor, self._folder, self._writes = run, actor, folder, writes
        self._exports = run.recipe.network.actor is not None
        self._exporter: Exporter | None = None
        self._curves = CurveWriter(folder, run.progress.steps)
        self._saved_at = time.monotonic()

    def begin(self, arrays: Arrays) -> None:
        self._write(arrays)
        if self._run.recipe.log.actors and not self._run.progress.steps:
            self.keep_actor()

    def log(self, figures: Mapping[str, float]) -> None:
        if self._writes:
            self._curves.add(figures, self._run.progress.steps)

    def unsaved_seconds(self) -> float:
        return time.monotonic() - self._saved_at

    def save(self, arrays: Arrays) -> None:
        self._write(arrays)
        if self._writes and self._exports and self._exporter is None:
            with interruptible():
                self._trace()
            self._write(arrays)

    def end(self, arrays: Arrays) -> None:
        """A run that was asked to stop is not held up, unless only a model could play its actor."""
        progress, recipe = self._run.progress, self._run.recipe
        if progress.fraction(recipe) >= 1 or (progress.steps and is_label(recipe.network.actor)):
            self.save(arrays)
        else:
            self._write(arrays)

    def keep_actor(self) -> None:
        """Write a file of its own, and list it in the run."""
        if not self._writes:
            return
        progress, header = self._run.progress, self._run.actor_header()
        digest = digest_of(arrays_of(self._actor.tensors()))
        header = header.model_copy(update={"origin": header.origin | {WEIGHTS_DIGEST: digest}})
        self._write_actor(self._actor, header, progress.steps)
        earlier = [each for each in self._run.actors if each.steps < progress.steps]
        kept = Snapshot(steps=progress.steps, seconds=progress.seconds, weights_sha256=digest)
        self._run.actors = [*earlier, kept]

    def _write(self, arrays: Arrays) -> None:
        run = self._run
        if self._writes:
            if model := self._model(self._actor, run.actor_header()):
                arrays = arrays | {ONNX_TENSOR: np.frombuffer(model, np.uint8)}
            elif ONNX_TENSOR in run.arrays and _has_same_actor(run, arrays):
                arrays = arrays | {ONNX_TENSOR: run.arrays[ONNX_TENSOR]}
            run.arrays = arrays
            run.write(self._folder)
        self._saved_at = time.monotonic()

    def _write_actor(self, actor: Network, header: PolicyHeader, steps: int) -> None:
        as_onnx, as_weights = (kept_actor_path(self._folder, steps, each) for each in (True, False))
        if header.is_built_in:
            write_policy(as_weights, header, arrays_of(actor.tensors()))
        elif model := self._model(actor, header):
            write_atomically(as_onnx, model)
            as_weights.unlink(missing_ok=True)
        else:
            write_tensors(as_weights, *_WEIGHTS, header.to_dict(), arrays_of(actor.tensors()))
            as_onnx.unlink(missing_ok=True)  # of a run that was killed after its last checkpoint

    def _trace(self) -> None:
        """Then the actors that were kept as weights become models too."""
        try:
            require_extra(
                "onnx", "playing a network of your own without torch", "onnx", "onnxscript"
            )
        except GuinoteError as error:
            return self._give_up(error)
        from guinote_train.exporting.onnx_model import Exporter

        _log.warning(
            "Exporting %s to ONNX. The run is saved, so Ctrl-C loses nothing.", self._actor
        )
        self._exporter, earlier = Exporter(), self._actor.copy()
        for snapshot in self._run.actors:
            path = kept_actor_path(self._folder, snapshot.steps, False)
            if self._exports and path.exists():
                fields, weights = read_tensors(path, *_WEIGHTS)
                load_into(earlier.tensors(), weights)
                self._write_actor(earlier, PolicyHeader.model_validate(fields), snapshot.steps)
        self._model(self._actor, self._run.actor_header())
        return None

    def _model(self, actor: Network, header: PolicyHeader) -> bytes | None:
        try:
            return self._exporter.model(actor, header) if self._exporter else None
        except GuinoteError as error:
            self._give_up(error)
            return None

    def _give_up(self, error: GuinoteError) -> None:
        self._exports, self._exporter = False, None
        _log.warning("warning: this run will need torch and its actor's class to play: %s", error)


def _has_same_actor(run: Checkpoint, arrays: Arrays) -> bool:
    names = (name for name in arrays if name.startswith("model.actor."))
    return all(np.array_equal(run.arrays[name], arrays[name]) for name in names)
