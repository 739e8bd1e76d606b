"""A policy as one ONNX file, from the observation and the mask, or a position, to the logits."""

import contextlib
import io
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.onnx import INPUT_SHAPES, OnnxPolicy, header_text
from guinote_agents.policy.style import EXCLUDED, styled
from guinote_agents.policy.tensor_file import HEADER_KEY, Arrays
from guinote_agents.positions.encoder import INPUT_SIZES, Encoder
from guinote_env import Batch, GuinoteError, Rules, observation_fields
from guinote_env.lowlevel import ACTIONS, DECLARE, TO_WIN
from guinote_train.networks.actor_critic import actor_of, example_columns
from guinote_train.networks.agent import NetworkPolicy
from guinote_train.networks.interface import Network, Tensors, arrays_of
from guinote_train.runs.checkpoint import under, with_prefix

_OPSET = 18
_PREFIX = "actor.module."  # of a network's tensors in a model
_NETWORK_LOGITS = "network_logits"
_TOLERANCE = 1e-3  # between the probabilities of a model and of its network
_FIELDS = observation_fields(1)


class Player(nn.Module):
    """All that a policy does but the last step, so that an app needs only an encoder."""

    def __init__(self, actor: Network) -> None:
        super().__init__()
        self.actor = actor
        self.is_declare = torch.arange(ACTIONS) == DECLARE

    def forward(
        self, observation: Tensor, action_mask: Tensor, history: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        values, mask = observation.float(), action_mask.float()
        outputs = self.actor({"observation": values, "action_mask": mask, "history": history})
        points = 10 * values[:, _FIELDS["our_tens"]].sum(1) + values[:, _FIELDS["our_units"]].sum(1)
        declares = (mask[:, DECLARE] > 0) & (points >= TO_WIN)
        allowed = (mask > 0) & ~(self.is_declare ^ declares[:, None])
        # A network may have masked `declare`, which it is never shown.
        logits = torch.where(allowed, outputs["logits"].clamp(min=EXCLUDED / 1000), EXCLUDED)
        return (logits, outputs["win_logit"].sigmoid()) if "win_logit" in outputs else (logits,)


class Stylist(nn.Module):
    """The last step of a model with a temperature or a beginner's habits."""

    def __init__(self, header: PolicyHeader) -> None:
        super().__init__()
        self.header = header

    def forward(self, logits: Tensor, observation: Tensor) -> Tensor:
        return styled(logits, observation.float(), self.header, torch)


class PositionReader(nn.Module):
    """The first step of a model that takes a position."""

    def __init__(self, players: int) -> None:
        super().__init__()
        self.encoder = Encoder(players, torch)

    def forward(
        self,
        cards: Tensor,
        legal: Tensor,
        table: Tensor,
        holders: Tensor,
        ruled_out: Tensor,
        cantes: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        arrays = cards, legal, table, holders, ruled_out, cantes
        inputs = {name: each.float() for name, each in zip(INPUT_SIZES, arrays, strict=True)}
        # An app may allow nothing but `declare`, which the network excludes short of 101.
        least = torch.where(legal * legal.sum(1, keepdim=True) == 1, EXCLUDED / 1000, EXCLUDED)
        return self.encoder(inputs).to(torch.int8), legal.to(torch.int8), least


def model_of(policy: Policy, adds_encoder: bool) -> bytes:
    model, header = _styled_model(policy), policy.header
    return _with_header(_with_encoder(model, header) if adds_encoder else model, header)


def _styled_model(policy: Policy) -> onnx.ModelProto:
    header = policy.header
    if not isinstance(policy, OnnxPolicy):
        assert isinstance(policy, CompiledPolicy)
        return _with_style(_traced(actor_of(policy), header, optimize=True), header)
    model, stored = onnx.load_model_from_string(policy.model), policy.model_header
    if not stored.has_style:
        return _with_style(model, header)
    if (stored.temperature, stored.beginner) != (header.temperature, header.beginner):
        raise GuinoteError(f"{policy.name} has its own style built in: export from its source")
    return model


def _with_style(model: onnx.ModelProto, header: PolicyHeader) -> onnx.ModelProto:
    """By nodes at the graph's end, so that a user's model does not need its class."""
    if not header.has_style:
        return model
    observations = _examples(header)["observation"]
    inputs = {_NETWORK_LOGITS: torch.zeros(len(observations), ACTIONS), "observation": observations}
    last = _exported(Stylist(header).eval(), inputs, ["logits"], optimize=True).graph
    last = onnx.compose.add_prefix_graph(last, "style.", rename_inputs=False, rename_outputs=False)
    _rename_logits(model.graph, _NETWORK_LOGITS)
    model.graph.node.extend(last.node)
    model.graph.initializer.extend(last.initializer)
    return model


def _with_encoder(model: onnx.ModelProto, header: PolicyHeader) -> onnx.ModelProto:
    """By nodes at the graph's start, which give the network its inputs."""
    inputs = {name: torch.zeros(3, size, dtype=torch.int32) for name, size in INPUT_SIZES.items()}
    reader, outputs = PositionReader(header.players).eval(), ["observation", "action_mask", "least"]
    first = _exported(reader, inputs, outputs, optimize=True).graph
    first = onnx.compose.add_prefix_graph(
        first, "position.", rename_inputs=False, rename_outputs=False
    )
    graph = model.graph
    _rename_logits(graph, "allowed_logits")
    last = onnx.helper.make_node("Max", ["allowed_logits", "least"], ["logits"])
    nodes = [*first.node, *graph.node, last]
    for field in ("node", "input"):
        graph.ClearField(field)
    graph.node.extend(nodes)
    graph.input.extend(first.input)
    graph.initializer.extend(first.initializer)
    return model


def _rename_logits(graph: onnx.GraphProto, new: str) -> None:
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [new if name == "logits" else name for name in names]


class Exporter:
    """For a user's actor. Tracing takes seconds, so later models only get new weights."""

    def __init__(self) -> None:
        self._graph: onnx.ModelProto | None = None

    def model(self, actor: Network, header: PolicyHeader) -> bytes:
        actor = actor.copy().cpu()
        if self._graph is not None:
            weights = with_prefix(_PREFIX, arrays_of(actor.tensors()))
            for each in self._graph.graph.initializer:
                if each.name in weights:
                    each.CopyFrom(numpy_helper.from_array(weights[each.name], each.name))
            if _agrees(model := _with_header(self._graph, header), actor, header):
                return model
        # Optimising would fold weights together, and lose their names.
        self._graph = _traced(actor, header, optimize=False)
        if not _agrees(model := _with_header(self._graph, header), actor, header):
            raise GuinoteError(
                f"{actor} plays differently as ONNX: in evaluation mode, let it draw no random"
                " numbers, and treat each row of a batch alone"
            )
        return model


def _traced(actor: Network, header: PolicyHeader, optimize: bool) -> onnx.ModelProto:
    unused = {"history"} - set(actor.inputs.values())
    names, examples = [name for name in INPUT_SHAPES if name not in unused], _examples(header)
    player, inputs = Player(actor).eval(), {name: examples[name] for name in names}
    try:
        outputs = ["logits", "win_chance"][: len(player(*inputs.values()))]
        return _exported(player, inputs, outputs, optimize)
    except Exception as error:
        raise GuinoteError(
            f"{actor} cannot be exported to ONNX ({_root_cause(error)}): let `forward` use only"
            " torch's operators, and no branch or shape that depends on a tensor's values"
        ) from error


def _exported(
    module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], optimize: bool
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns of missing vision operators
    # When tracing fails, torch prints the graph so far.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        program = torch.onnx.export(
            module,
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=tuple({0: "batch"} for _ in inputs),
            opset_version=_OPSET,
            optimize=optimize,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _examples(header: PolicyHeader) -> Tensors:
    return example_columns(Rules(players=header.players, deck=header.decks[0]), 3)


def _root_cause(error: BaseException) -> str:
    while error.__cause__ is not None:
        error = error.__cause__
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:200]}"


def _agrees(model: bytes, actor: Network, header: PolicyHeader) -> bool:
    batch = Batch(Rules(players=header.players, deck=header.decks[0]), 16, 1, threads=1)
    for _ in range(15):
        batch.step(batch.random_actions())
    policies = OnnxPolicy(header, model, str(actor)), NetworkPolicy(header, actor, str(actor))
    exported, original = (each.batch_probabilities(batch.views()) for each in policies)
    return np.allclose(exported, original, atol=_TOLERANCE)


def _with_header(model: onnx.ModelProto, header: PolicyHeader) -> bytes:
    _drop_notes(model)
    takes_position = {each.name for each in model.graph.input} == set(INPUT_SIZES)
    text = header_text(header, model.graph.SerializeToString(), takes_position)
    model.metadata_props.add(key=HEADER_KEY, value=text)
    return model.SerializeToString()


def _drop_notes(part: Any) -> None:
    """The exporter notes each node's source file, and those paths are the user's own business."""
    for field, value in part.ListFields():
        if field.name in ("metadata_props", "doc_string"):
            part.ClearField(field.name)
        elif field.message_type is not None:
            for each in [value] if hasattr(value, "ListFields") else value:
                _drop_notes(each)


def weights_in(model: bytes) -> Arrays:
    """A user's network's, by their names in its module."""
    tensors = onnx.load_model_from_string(model).graph.initializer
    return under(_PREFIX, {each.name: numpy_helper.to_array(each) for each in tensors})


def is_exported_model(path: Path) -> bool:
    try:
        model = onnx.load_model(path, "protobuf", load_external_data=False)
    except Exception:  # protobuf has several ways to say that this is no model
        return False
    return any(entry.key == HEADER_KEY for entry in model.metadata_props)
