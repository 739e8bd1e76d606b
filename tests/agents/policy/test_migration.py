import pytest

from guinote_agents import load
from guinote_agents.fingerprints.texts import fingerprint
from guinote_agents.policy.migration import successor
from guinote_agents.policy.runs import ACTOR_PREFIX, CHECKPOINT_NAME
from guinote_agents.policy.tensor_file import digest_of, read_tensors, write_tensors
from guinote_cli.terminal.seating import resumed_setup
from guinote_env import Game, GuinoteError, Match, Record, Rules, write_records
from guinote_train import export
from guinote_train.resolving import resolve
from guinote_train.runs.checkpoint import Checkpoint, under
from guinote_train.runs.folder import resumed_run
from tests.support import SAMPLES

TWO = Rules(players=2)
POLICY, RUN = SAMPLES / "policy-v1.safetensors", SAMPLES / "run-v1"


def test_a_widened_policy_is_known_by_the_weights_that_it_had():
    digest = read_tensors(POLICY, "policy", 1)[1]
    assert fingerprint(POLICY) == f"weights {digest_of(digest)[:16]}, playing best"
    actor = under(ACTOR_PREFIX, read_tensors(RUN / CHECKPOINT_NAME, "checkpoint", 1)[1])
    assert load(RUN).files() == {str(RUN): digest_of(actor)}


def test_its_export_is_of_the_present_network_and_still_has_no_belief(tmp_path):
    view, path = Game(TWO, 1).view(0), export(POLICY, tmp_path / "cpu")
    assert read_tensors(path, "policy", 2)[0]["architecture"] == "suit-residual-v2"
    assert load(path).probabilities(view) == load(POLICY).probabilities(view)
    with pytest.raises(GuinoteError, match="puts out no belief"):
        load(path).belief(view)


@pytest.mark.parametrize(
    ("stored", "present"),
    [
        ("Expert-v1:worlds=9+policy-v1:level=2", "Expert-v2:worlds=9+policy-v2:level=2"),
        ("expert-v1:policy=policy-v1", "expert-v2:policy=policy-v1"),
        *((each, each) for each in ("policy-v1:plays=sample", "runs/expert-v1", "expert-v1.onnx")),
    ],
)
def test_only_a_deleted_agent_has_a_successor(stored, present):
    assert successor(stored) == present


def test_a_saved_match_goes_on_with_the_successors(tmp_path):
    names = ["human", "expert-v1", "policy-v1:level=2", "expert-v1"]
    write_records(tmp_path / "match", Record(Match(seed=0), names))
    setup = resumed_setup(tmp_path / "match", Rules(), None, None, 0)
    assert setup.names == ["human", "expert-v2", "policy-v2:level=2", "expert-v2"]


@pytest.mark.parametrize("typed", ["expert", "expert-v1"])
def test_a_run_goes_on_with_the_successor_in_its_pool(tmp_path, typed):
    fields, arrays = read_tensors(RUN / CHECKPOINT_NAME, "checkpoint", 1)
    for named in ("settings", "overrides"):
        fields[named] |= {"mix.opponents": [typed], "network.architecture": "suit-residual-v1"}
    fields["guests"] = ["expert-v1"]
    write_tensors(tmp_path / CHECKPOINT_NAME, "checkpoint", 1, fields, arrays)
    resolve(run := resumed_run(None, {}, tmp_path), tmp_path)
    run.write(tmp_path)
    again = Checkpoint.read(tmp_path)
    assert again.opponents == ["expert-v2"]
    assert again.arrays["past.0.suit_in"].shape == load(RUN).weights["suit_in"].shape
