from unittest.mock import patch

import numpy as np
import pytest

from guinote_agents.policy.tensor_file import write_tensors
from guinote_env import GuinoteError
from guinote_train import train
from guinote_train.learning import sizes
from tests.support import TINY

WITH_PAST = {"mix.opponents": "past", "mix.opponent_share": 0.5, "steps": 2560}


def test_the_estimate_bounds_the_last_checkpoint(tmp_path):
    with patch.object(sizes, "checkpoint_size", wraps=sizes.checkpoint_size) as asked:
        train("quick-2p", tmp_path, settings=TINY | WITH_PAST)
    estimate = sizes.checkpoint_size(*asked.call_args.args)
    assert 0.9 * estimate < (tmp_path / "checkpoint.safetensors").stat().st_size <= estimate


@pytest.mark.parametrize(
    "settings",
    [
        WITH_PAST | {"network.width": 1024, "network.blocks": 11},
        pytest.param(
            {f"network.{role}width": 1024 for role in ("", "critic_")}
            | {f"network.{role}blocks": 32 for role in ("", "critic_")},
            marks=pytest.mark.full,
        ),
    ],
)
def test_a_run_whose_checkpoint_could_not_be_read_is_refused_at_the_start(tmp_path, settings):
    with pytest.raises(GuinoteError, match=r"would reach 2\.\d\d GiB, and the limit is 2 GiB"):
        train("quick-2p", tmp_path / "run", settings=TINY | settings)
    assert not (tmp_path / "run").exists()


def test_no_file_is_replaced_by_one_that_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr("guinote_agents.policy.tensor_file.MAX_BYTES", 1000)
    (tmp_path / "kept").write_text("earlier")
    with pytest.raises(GuinoteError, match="could not be read back"):
        write_tensors(tmp_path / "kept", "checkpoint", 1, {}, {"weights": np.zeros(1000)})
    assert (tmp_path / "kept").read_text() == "earlier"


def test_a_minibatch_that_memory_cannot_hold_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr("guinote_env.support.memory.free_memory", lambda: 10**9)
    large = {"ppo.hands": 2**13, "ppo.minibatch": 2**17, "network.critic_width": 512}
    large |= {"ppo.critic_share": 1}
    with pytest.raises(GuinoteError, match=r"3\.8 GB of memory.*lower ppo.minibatch"):
        train("quick-2p", tmp_path / "run", settings=TINY | large)
    assert not (tmp_path / "run").exists()
