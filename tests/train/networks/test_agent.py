"""Torch modules as agents, and runs that hold no ONNX model."""

import shutil
from pathlib import Path

import pytest
import torch

from guinote_agents import appraise, evaluate, ladder, load
from guinote_agents.fingerprints.texts import fingerprint
from guinote_agents.policy.runs import Snapshot, kept_actor_path
from guinote_agents.policy.tensor_file import write_tensors
from guinote_env import Game, GuinoteError, Rules
from guinote_env.text.names import action_number
from guinote_train import export
from guinote_train.exporting.formats import exported_or_itself, next_command
from guinote_train.exporting.writer import RunWriter
from guinote_train.networks.interface import Network, arrays_of
from guinote_train.runs.checkpoint import Checkpoint, Progress, with_prefix
from guinote_train.runs.folder import new_run
from guinote_train.runs.recipe import Recipe
from tests.support import TINY
from tests.train import nets

TWO = Rules(players=2)
NETS = "tests.train.nets:"


def assert_plays_as(agent, module, rules=TWO):
    view = Game(rules, 3).view(0)
    logits = module(torch.tensor(view.observation())[None].to(module.weight.dtype))[0]
    expected = logits[list(map(action_number, view.legal_actions))].softmax(0).tolist()
    assert list(agent.probabilities(view).values()) == pytest.approx(expected, abs=1e-5)


def run_without_onnx(folder, actor=NETS + "Branches"):
    """It has done 1,000 steps, and kept its actor at 500. Returns that one and the last."""
    kept, last = nets.Branches(), nets.Branches()
    recipe = Recipe.from_settings({"steps": 1000, "rules.players": 2, "network.actor": actor})
    weights = with_prefix("model.actor.", arrays_of(last.state_dict()))
    run = Checkpoint("quick-2p", {}, recipe, Progress(steps=1000), weights)
    path = kept_actor_path(folder, 500, False)
    # Only the run may say which class to import.
    header = run.actor_header().to_dict() | {"architecture": NETS + "Breaks"}
    write_tensors(path, "weights", 1, header, arrays_of(kept.state_dict()))
    run.actors = [Snapshot(steps=500)]
    run.write(folder)
    return kept, last


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_module_plays_at_any_table_and_is_left_as_it_was(dtype):
    module = nets.Linear().to(dtype)
    for rules in (TWO, Rules(deck=48)):
        assert_plays_as(load(module), module, rules)
    assert (module.training, module.weight.dtype) == (True, dtype)


def test_a_modules_spec_is_one_agent_wherever_it_is_taken():
    spec, state = NETS + "Everything:width=4", torch.get_rng_state()
    assert fingerprint(spec) == fingerprint(spec) != fingerprint(NETS + "Everything:width=5")
    assert torch.equal(state, torch.get_rng_state())
    view = Game(TWO, 0).view(0)
    options = appraise(view, policy=spec, worlds=2).options
    priors = {name: each.probability for name, each in options.items()}
    assert priors == load(spec).probabilities(view)
    assert load(f"expert:policy={spec}").act(view) == max(priors, key=priors.get)
    result = ladder([spec, nets.Linear()], TWO, 2, timed_moves=1, workers=1)
    assert result.pairings[0].agents == (NETS + "Linear", spec)


def test_saved_results_notice_other_weights(tmp_path):
    module = nets.Linear()
    for _ in range(2):
        evaluate(module, "random", TWO, 2, checkpoint=tmp_path / "kept")
    module.bias.data[0] += 1
    with pytest.raises(GuinoteError, match="Linear had other code, arguments or data"):
        evaluate(module, "random", TWO, 2, checkpoint=tmp_path / "kept")


@pytest.mark.parametrize(
    ("name", "words"),
    [("Peeks", "cannot see"), ("Breaks", "fails in forward"), ("Linear:outputs=5", "must be")],
)
def test_a_module_that_cannot_play_is_refused_as_it_is_loaded(name, words):
    with pytest.raises(GuinoteError, match=words):
        load(NETS + name)


def test_a_run_without_onnx_plays_by_torch(tmp_path):
    kept, last = run_without_onnx(tmp_path)
    assert_plays_as(load(tmp_path), last)
    assert_plays_as(load(f"{tmp_path}@0.5"), kept)
    assert evaluate(tmp_path, f"{tmp_path}@0.5", deals=2, workers=1).rules == TWO
    assert exported_or_itself(tmp_path, "policy") == tmp_path
    assert next_command(tmp_path).startswith("guinote eval ")
    with pytest.raises(GuinoteError, match="not a Guiñote policy file"):
        load(kept_actor_path(tmp_path, 500, False))


@pytest.mark.parametrize(
    ("actor", "words"),
    [
        ("<Branches object>", "passed as <Branches object>.*actor=module"),
        ("os:mkdir:path=made", "no class that can be imported"),
    ],
)
def test_a_run_calls_nothing_but_a_modules_class(actor, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_without_onnx(Path("run"), actor)
    with pytest.raises(GuinoteError, match=words):
        load("run")
    assert not Path("made").exists()


def test_another_runs_kept_actor_is_told_by_its_weights(tmp_path):
    """The two runs have the same settings, and differ only in what they start from."""
    settings = TINY | {"steps": 256, "network.actor": NETS + "Linear", "log.actors": 1}
    for name in "ab":
        run = new_run("quick-2p", settings, tmp_path / name)
        actor = Network(nets.Linear(), "actor", "Linear")
        writer = RunWriter(run, actor, tmp_path / name)
        writer.keep_actor()
        run.progress.steps = 256
        writer.begin(with_prefix("model.actor.", arrays_of(actor.tensors())))
    assert_plays_as(load(f"{tmp_path}/b@0"), actor.module)
    copy = shutil.copy(tmp_path / "a" / "checkpoint.safetensors", tmp_path / "b" / "old")
    with pytest.raises(GuinoteError, match=r"is not the actor that the run in .* kept"):
        load(f"{copy}@0")


@pytest.mark.full
def test_a_compiled_module_plays_as_the_one_inside():
    module = nets.Linear()
    assert_plays_as(load(torch.compile(module)), module)


@pytest.mark.full
def test_a_module_and_a_kept_actor_are_exported(tmp_path):
    module = nets.Linear()
    assert_plays_as(load(export(module, tmp_path / "a.onnx", players=2)), module)
    spec, view = NETS + "Everything:width=4", Game(seed=0).view(0)
    warm = load(export(spec, tmp_path / "b.onnx", temperature=2))
    roots = {name: each**0.5 for name, each in load(spec).probabilities(view).items()}
    expected = {name: each / sum(roots.values()) for name, each in roots.items()}
    assert warm.probabilities(view) == pytest.approx(expected, abs=1e-5)
    kept, _ = run_without_onnx(tmp_path / "run", NETS + "Linear")
    assert_plays_as(load(export(f"{tmp_path / 'run'}@0.5", tmp_path / "c.onnx")), kept)
    for_apps = export(module, tmp_path / "d.onnx", players=2, inputs="position")
    assert load(for_apps).metadata["decks"] == [36, 40, 48]
    for name in "abc":
        content = (tmp_path / f"{name}.onnx").read_bytes()
        assert b"nets.py" not in content
        assert b"graph_sha256" in content
