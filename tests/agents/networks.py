"""ONNX models and runs built by hand, so that these tests need no trainer."""

import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from guinote_agents.policy.file import PolicyHeader, read_policy, write_policy
from guinote_agents.policy.runs import CHECKPOINT_NAME, actor_header, kept_actor_path
from guinote_agents.policy.tensor_file import write_tensors
from tests.support import SAMPLES

ARCHITECTURE = "no_such_module:Linear:width=1"
SHAPES = {"observation": [1008], "action_mask": [56], "history": [208, 3]}


def linear_model(reads="history", *, seed=0, outputs=56, scale=0.05, shape=None, **changes):
    """A version 2 model for two players, with no `win_chance`. `changes` go into its header."""
    shapes = {name: SHAPES[name] for name in ("observation", "action_mask")}
    shapes[reads] = (shape or ["batch", *SHAPES.get(reads, [4])])[1:]
    batch = shape[0] if shape else "batch"
    weights = scale * np.random.default_rng(seed).normal(size=(np.prod(shapes[reads]), outputs))
    nodes = [
        helper.make_node("Cast", [reads], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Flatten", ["floats"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["logits"]),
    ]
    graph = helper.make_graph(
        nodes,
        "linear",
        [
            helper.make_tensor_value_info(n, TensorProto.INT8, [batch, *s])
            for n, s in shapes.items()
        ],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [batch, outputs])],
        [numpy_helper.from_array(weights.astype(np.float32), "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    header = PolicyHeader(architecture=ARCHITECTURE, players=2, decks=[40], plays="best", origin={})
    fields = {"format": "guinote-onnx", "format_version": 2} | header.to_dict() | changes
    model.metadata_props.add(key="guinote", value=json.dumps(fields))
    return model


def saved(model, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path


def write_run(folder, kept=(0, 520, 1010), last=1010, *, onnx=False, exported=True, **changes):
    """A run of 1,000 steps at 10 a second. The built-in actor grows into the frozen sample."""
    header, trained = read_policy(SAMPLES / "policy-v1.safetensors")
    settings = (
        header.origin["settings"]
        | {"steps": 1000, "network.architecture": header.architecture}
        | changes
    )
    settings["network.actor"] = ARCHITECTURE if onnx else None

    def weights_at(steps):
        rng, part = np.random.default_rng(0), steps / 1010
        return {
            name: (part * each + (1 - part) * rng.normal(0, 0.3, each.shape)).astype(np.float32)
            for name, each in trained.items()
        }

    for steps in kept:
        path = kept_actor_path(folder, steps, onnx)
        if onnx:
            saved(linear_model(seed=steps, origin={"steps": steps}), path)
        else:
            write_policy(path, actor_header("quick-2p", settings, steps), weights_at(steps))
    arrays = {f"model.actor.{name}": each for name, each in weights_at(last).items()}
    if onnx and exported:
        model = linear_model(seed=last, origin={"steps": last}).SerializeToString()
        arrays["onnx.actor"] = np.frombuffer(model, np.uint8)
    fields = {
        "release": "0.1.0",
        "recipe_name": "quick-2p",
        "overrides": {},
        "settings": settings,
        "progress": {"steps": last, "seconds": last / 10},
        "actors": [{"steps": steps, "seconds": steps / 10} for steps in kept],
    }
    write_tensors(folder / CHECKPOINT_NAME, "checkpoint", 2, fields, arrays)
    return folder
