"""A policy as one ONNX file, from the observation and the mask to the logits."""

import json
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from guinote_agents.policy.architecture import OUTPUT_ACTIONS, policy_inputs, weight_shapes
from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.tensor_file import Arrays
from guinote_env import observation_fields
from guinote_env.lowlevel import ACTIONS, DECLARE, OBSERVATION_SIZE, SUITS, TO_WIN
from guinote_train.networks.suit import SuitNetwork

FORMAT = {"format": "guinote-onnx", "format_version": 1}
EXCLUDED = -1e9  # the logit of an action that the policy never takes
_OPSET = 18


class Player(nn.Module):
    """All that `CompiledPolicy` does but the last step, so that an app needs only an encoder."""

    def __init__(self, header: PolicyHeader, weights: Arrays) -> None:
        super().__init__()
        inputs = policy_inputs(header.players)
        shapes = weight_shapes(inputs, header.width, header.blocks)
        self.network = SuitNetwork(inputs, shapes, torch.Generator())
        self.network.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
        self.suit_positions = torch.tensor(inputs.suits.reshape(SUITS, -1))
        self.table_positions = torch.tensor(inputs.table)
        self.action_outputs = torch.tensor(np.argsort(OUTPUT_ACTIONS))
        self.is_declare = torch.arange(ACTIONS) == DECLARE

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        fields, values = observation_fields(1), observation.float()
        trumps = values[:, fields["trump"]].argmax(dim=1)
        suits = values.gather(1, self.suit_positions[trumps]).unflatten(1, (SUITS, -1))
        outputs = self.network(suits, values.index_select(1, self.table_positions))
        logits = outputs.gather(1, self.action_outputs[trumps])

        points = 10 * values[:, fields["our_tens"]].sum(1) + values[:, fields["our_units"]].sum(1)
        legal = action_mask.float() > 0
        declares = legal[:, DECLARE] & (points >= TO_WIN)
        allowed = legal & ~(self.is_declare ^ declares[:, None])
        return torch.where(allowed, logits, EXCLUDED), outputs[:, -1].sigmoid()


def onnx_bytes(header: PolicyHeader, weights: Arrays) -> bytes:
    examples = tuple(torch.zeros(2, size, dtype=torch.int8) for size in (OBSERVATION_SIZE, ACTIONS))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it warns of missing vision operators
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            Player(header, weights).eval(),
            examples,
            input_names=["observation", "action_mask"],
            output_names=["logits", "win_chance"],
            dynamic_shapes=({0: "batch"}, {0: "batch"}),
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes each node's source file, and those paths are the user's own business.
    for part in (model.graph, *model.graph.node):
        del part.metadata_props[:]
    model.metadata_props.add(key="guinote", value=json.dumps(FORMAT | header.model_dump()))
    return model.SerializeToString()


def is_exported_model(path: Path) -> bool:
    try:
        model = onnx.load_model(path, "protobuf", load_external_data=False)
    except Exception:  # protobuf has several ways to say that this is no model
        return False
    return any(entry.key == "guinote" for entry in model.metadata_props)
