"""A policy as an ONNX model, which plays without torch and without its network's class."""

import hashlib
import json
import os
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from guinote_agents.kernels.inference import WINNING
from guinote_agents.policy.agent import OUTPUTS, Policy
from guinote_agents.policy.file import PolicyHeader, parse_header
from guinote_agents.policy.migration import present_policy
from guinote_agents.policy.style import Style
from guinote_agents.policy.tensor_file import MAX_BYTES, foreign, header_in
from guinote_agents.positions.encoder import INPUT_SIZES
from guinote_agents.positions.views import inputs_of
from guinote_env import GuinoteError, Views
from guinote_env.lowlevel import ACTIONS, HISTORY_SHAPE, OBSERVATION_SIZE, Floats
from guinote_env.support.errors import brief, printable
from guinote_env.support.extras import require_extra
from guinote_env.support.files import Where, blaming

FORMAT = "guinote-onnx"
FORMAT_VERSION = 3  # only a model that takes a position needs it
# After the batch's axis. Inputs are int8, and outputs float32.
INPUT_SHAPES = {
    "observation": (OBSERVATION_SIZE,),
    "action_mask": (ACTIONS,),
    "history": HISTORY_SHAPE,
}
OUTPUT_SHAPES = {"logits": (ACTIONS,), "win_chance": ()}

_ENCODERS = {
    "observation": Views.observations,
    "action_mask": Views.action_masks,
    "history": Views.histories,
}
_CHECKSUM = "graph_sha256"  # the first models have none
_EXTERNAL_FOLDER = "session.model_external_initializers_file_folder_path"
_MAX_BATCH = 256  # bounds the memory of attention over the history
_GRAPH = 7  # the number of that field in onnx.proto


class OnnxPolicy(Policy):
    """Runs on the calling thread alone. A copy carries the model, and opens its own session."""

    def __init__(
        self, header: PolicyHeader, model: bytes, name: str, seed: int | None = None
    ) -> None:
        """`header` is what `read_header` gave for this model."""
        super().__init__(header, name, seed)
        self.model, self.model_header = model, header  # a model has its own style built in
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        self._inputs = [each.name for each in inputs]
        self.reads_history = "history" in self._inputs
        self.takes_position = set(self._inputs) == set(INPUT_SIZES)
        self._outputs = [each.name for each in outputs if each.name in OUTPUT_SHAPES]
        if "logits" not in self._outputs:
            raise _foreign(name, "it has no output `logits`")
        for each in inputs:
            if self.takes_position:
                self._check_declared(each, "int32", (INPUT_SIZES[each.name],))
            else:
                self._check_declared(each, "int8", INPUT_SHAPES.get(each.name))
        for each in outputs:
            if each.name in OUTPUT_SHAPES and each.type != "tensor(float)":
                raise _foreign(name, f"its output `{each.name}` is not float32")

    def restyle(self, style: Style) -> None:
        if self.model_header.beginner and style.beginner is False:
            raise GuinoteError(f"{self.name} is a beginner for good: use what it was exported from")
        super().restyle(style)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    @cached_property
    def _session(self) -> Any:
        return _session_of(self.name, self.model)

    def _check_declared(self, tensor: Any, kind: str, shape: tuple[int, ...] | None) -> None:
        if shape is None:
            raise _foreign(self.name, f"it asks for an unknown input {brief(tensor.name)}")
        found = [size if isinstance(size, int) else "batch" for size in tensor.shape]
        if tensor.type != f"tensor({kind})" or found != ["batch", *shape]:
            raise _foreign(
                self.name,
                f"its input `{tensor.name}` is {tensor.type} {found}, not {kind}"
                f" {['batch', *shape]}",
            )

    def logits(self, views: Views) -> Floats:
        inputs: dict[str, Any] = (
            inputs_of(views)
            if self.takes_position
            else {name: _ENCODERS[name](views) for name in self._inputs}
        )
        logits = np.full((len(views), OUTPUTS), np.nan, np.float32)
        for start in range(0, len(views), _MAX_BATCH):
            rows = slice(start, min(start + _MAX_BATCH, len(views)))
            outputs = self._run({name: each[rows] for name, each in inputs.items()}, rows)
            logits[rows, :ACTIONS] = outputs["logits"] * (self.model_header.temperature or 1)
            if (chance := outputs.get("win_chance")) is not None:
                with np.errstate(divide="ignore", invalid="ignore"):
                    logits[rows, WINNING] = np.log(chance) - np.log1p(-chance)
        return logits

    def _run(self, inputs: dict[str, Any], rows: slice) -> dict[str, Floats]:
        session = self._session
        try:
            outputs = dict(zip(self._outputs, session.run(self._outputs, inputs), strict=True))
        except Exception as error:
            raise GuinoteError(
                f"onnxruntime cannot run {self.name} ({_reason(error)}): export it again, from a"
                " network that takes a batch of any size"
            ) from error
        for name, output in outputs.items():
            if output.shape != (shape := (rows.stop - rows.start, *OUTPUT_SHAPES[name])):
                raise _foreign(self.name, f"its `{name}` has shape {output.shape}, not {shape}")
        return outputs


def _session_of(source: Where, model: bytes) -> Any:
    require_extra("onnxruntime", f"playing {source}", "onnxruntime")
    try:
        return _open_session(model)
    except Exception as error:  # onnxruntime's errors share no other base
        raise GuinoteError(
            f"onnxruntime cannot open {source} ({_reason(error)}): if it is truncated or damaged,"
            " or keeps weights in other files as external data, export it again. Else upgrade"
            " onnxruntime"
        ) from error


@lru_cache(maxsize=8)  # a worker is sent the same policy with each of its tasks
def _open_session(model: bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # its own default reports to Microsoft
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The arena and the reviews bring their own threads.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # its errors are raised too
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # No folder, so that a model cannot make it read other files.
    options.add_session_config_entry(_EXTERNAL_FOLDER, os.devnull)
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )


def header_text(header: PolicyHeader, graph: bytes, takes_position: bool = False) -> str:
    """What the metadata of a model with this graph holds under `HEADER_KEY`."""
    stamp = {"format": FORMAT, "format_version": FORMAT_VERSION if takes_position else 2}
    return json.dumps(stamp | header.to_dict() | {_CHECKSUM: hashlib.sha256(graph).hexdigest()})


def is_onnx(path: Path) -> bool:
    """A model starts with its IR version, and safetensors with a small length in 8 bytes."""
    if not os.path.isfile(path):  # noqa: PTH113 (this one never raises)
        return False
    with blaming("read", path), path.open("rb") as file:
        start = file.read(8)
    return start[:1] == b"\x08" and any(start[4:])


def read_model(path: Path) -> bytes:
    with blaming("read", path):
        if path.stat().st_size >= MAX_BYTES:
            raise _foreign(path, f"it is over the limit of {MAX_BYTES:,} bytes")
        return path.read_bytes()


def read_header(source: Where, model: bytes) -> PolicyHeader:
    metadata = _session_of(source, model).get_modelmeta().custom_metadata_map
    fields = header_in(source, "onnx", FORMAT_VERSION, metadata)
    if fields.get(_CHECKSUM) not in (None, _graph_digest(model)):
        raise GuinoteError(
            f"{source} is damaged or changed (its checksum is wrong): get a new copy, or if you"
            f" changed it on purpose, remove {_CHECKSUM} from its header"
        )
    return parse_header(source, present_policy(fields, {})[0])


def _graph_digest(model: bytes) -> str:
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    parts = UnknownFieldSet(Empty.FromString(model))
    graph = b"".join(each.data for each in parts if each.field_number == _GRAPH)
    return hashlib.sha256(graph).hexdigest()


def _foreign(source: Where, what: str) -> GuinoteError:
    return foreign(source, "onnx", what)


def _reason(error: Exception) -> str:
    return printable(" ".join(str(error).split())[:300])
