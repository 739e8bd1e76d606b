"""A run's actor in a form that plays without torch: weights if it is built in, else ONNX."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from guinote_agents.policy.file import write_policy
from guinote_agents.policy.runs import ONNX_TENSOR, Snapshot, kept_actor_path
from guinote_agents.policy.tensor_file import Arrays
from guinote_env import GuinoteError
from guinote_env.support.extras import require_extra
from guinote_env.support.files import write_atomically
from guinote_train.networks.interface import Network, arrays_of
from guinote_train.runs.checkpoint import Checkpoint

if TYPE_CHECKING:
    from guinote_train.exporting.onnx_model import Exporter


class ActorWriter:
    def __init__(self, run: Checkpoint, actor: Network) -> None:
        self._run, self._actor = run, actor
        self._exports = run.recipe.network.actor is not None
        self._exporter: Exporter | None = None

    def for_checkpoint(self) -> Arrays:
        model = self._model()
        return {} if model is None else {ONNX_TENSOR: np.frombuffer(model, np.uint8)}

    def keep(self, folder: Path) -> None:
        """Write a file of its own, and list it in the run."""
        header, progress = self._run.actor_header(), self._run.progress
        path = kept_actor_path(folder, progress.steps, not header.is_built_in)
        if header.is_built_in:
            write_policy(path, header, arrays_of(self._actor.tensors()))
        elif model := self._model():
            write_atomically(path, model)
        else:
            return
        earlier = [each for each in self._run.actors if each.steps < progress.steps]
        self._run.actors = [*earlier, Snapshot(steps=progress.steps, seconds=progress.seconds)]

    def _model(self) -> bytes | None:
        if not self._exports:
            return None
        try:
            require_extra("onnx", "playing a network of your own", "onnx", "onnxscript")
            from guinote_train.exporting.onnx_model import Exporter

            self._exporter = self._exporter or Exporter()
            return self._exporter.model(self._actor, self._run.actor_header())
        except GuinoteError as error:
            self._exports = False
            logging.getLogger(__name__).warning(
                "warning: the run goes on, but cannot play as an agent: %s", error
            )
            return None
