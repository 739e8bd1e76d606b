import numpy as np
import pytest

from guinote_agents.policy.architecture import policy_inputs, suit_outputs_of, weight_shapes
from guinote_agents.policy.file import PolicyHeader, write_policy


@pytest.fixture
def policy_path(tmp_path):
    """A policy for four players, with random weights."""
    rng = np.random.default_rng(0)
    shapes = weight_shapes(policy_inputs(4), 16, 1, suit_outputs_of(4))
    weights = {name: rng.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    header = PolicyHeader(width=16, blocks=1, players=4, decks=[40], plays="best", origin={})
    write_policy(tmp_path / "cpu.safetensors", header, weights)
    return tmp_path / "cpu.safetensors"
