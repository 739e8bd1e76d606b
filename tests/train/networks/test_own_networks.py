import numpy as np
import pytest
import torch
from torch import nn

from guinote_agents import load
from guinote_env import Batch, GuinoteError, Rules, observation_fields
from guinote_env.lowlevel import DECLARE
from guinote_train import exploit, export, read_curves, sweep, train
from guinote_train.networks.actor_critic import example_columns
from guinote_train.networks.interface import Network, arrays_of
from guinote_train.runs.checkpoint import Checkpoint
from tests.support import SAMPLES, TINY, find, same
from tests.train import nets
from tests.train.runs.test_runs import arrays, interrupted

NETS = "tests.train.nets:"
OWN = TINY | {
    "network.actor": NETS + "Everything:width=12",
    "network.critic": NETS + "Critic",
    "mix.opponents": "past",
    "mix.opponent_share": 0.25,
}
TWO = Rules(players=2)


def weights(folder, role="actor"):
    return Checkpoint.read(folder).part(f"model.{role}.")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    train("quick-2p", folder, settings=OWN)
    return folder


def test_buffers_and_a_side_loss_train_and_resume_exactly(run, tmp_path):
    train(None, interrupted(tmp_path, 3, OWN, "quick-2p"), resume=True)
    # The model's bytes differ in the names that tracing gives.
    assert same(*(arrays(each) | {"onnx.actor": 0} for each in (tmp_path, run)))
    assert weights(run)["body.1.num_batches_tracked"] == 16
    side_loss = read_curves(run)["loss/actor_rival"]
    assert side_loss.iloc[-1] < side_loss.iloc[0]


def test_the_export_plays_as_the_module_does(run, tmp_path):
    module = nets.Everything(12).eval()
    module.load_state_dict({name: torch.tensor(each) for name, each in weights(run).items()})
    batch = Batch(Rules(players=2, auto_declare=True), 50, 0, history=True)
    for _ in range(20):
        step = batch.step(batch.random_actions())
    step.observation[:, observation_fields()["rules"]] = 0
    inputs = torch.tensor(step.observation).float(), torch.tensor(step.action_mask).bool()
    expected = module(*inputs, torch.tensor(step.history).long())
    for agent in (load(run), load(export(run, tmp_path / "own.onnx"))):
        found = agent.batch_probabilities(batch.views())
        assert found == pytest.approx(expected["logits"].softmax(1).detach().numpy(), abs=1e-5)
        chance = expected["win_logit"][0].sigmoid().item()
        assert agent.win_chance(batch.views()[0]) == pytest.approx(chance, abs=1e-5)
    earlier = load(f"{run}@0.5")
    assert earlier.metadata["origin"]["steps"] == 1024
    assert not np.allclose(earlier.batch_probabilities(batch.views()), found, atol=1e-3)
    with pytest.raises(GuinoteError, match=r"only to ONNX.*own\.onnx"):
        export(run, tmp_path / "own.safetensors")


def test_it_declares_at_101_although_it_masks_that_action(run):
    agent = load(run)
    for points in (range(101), range(101, 400)):

        def may_declare(game, points=points):
            return "declare" in game.legal_actions() and game.points[game.to_move % 2] in points

        game = find(TWO, may_declare)
        assert (agent.act(game.view(game.to_move)) == "declare") == (101 in points)


@pytest.mark.parametrize("source", ["{}", "{}@1"])
def test_a_run_starts_from_its_run_or_its_model(run, tmp_path, source):
    interrupted(tmp_path, 0, OWN | {"start": source.format(run), "seed": 1}, "quick-2p")
    for name in ("body.0.weight", "body.1.running_mean", "head.bias"):
        assert same(weights(tmp_path)[name], weights(run)[name])
    assert same(weights(tmp_path, "critic"), weights(run, "critic")) == (source == "{}")


@pytest.mark.parametrize(
    ("actor", "words"),
    [
        (None, "set network.actor = tests"),
        (NETS + "Everything", r"stored as \(12, 1008\), not \(8"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(run, tmp_path, actor, words):
    with pytest.raises(GuinoteError, match=words):
        train("quick-2p", tmp_path, settings=TINY | {"start": str(run), "network.actor": actor})


@pytest.mark.full
def test_a_module_object_is_trained_in_place_and_resumes(tmp_path):
    module = nn.Sequential(nn.Linear(1008, 8), nn.Dropout(0.1), nn.Linear(8, 56))
    before, generator = arrays_of(module.state_dict()), torch.get_rng_state()
    train("quick-2p", tmp_path, settings=TINY, actor=module)
    assert torch.equal(generator, torch.get_rng_state())
    assert not same(arrays_of(module.state_dict()), before)
    assert same(arrays_of(module.state_dict()), weights(tmp_path))
    with pytest.raises(GuinoteError, match=r"pass it again as train\(..., actor=module\)"):
        train(None, tmp_path, resume=True)
    with pytest.raises(GuinoteError, match="the checkpoint does not fit"):
        train(None, tmp_path, resume=True, actor=nets.Linear())
    assert train(None, tmp_path, resume=True, settings={"steps": 2304}, actor=module).steps == 2304
    with pytest.raises(GuinoteError, match="no output for the chance of winning"):
        load(tmp_path).win_chance(Batch(TWO, 1, 0).views()[0])


@pytest.mark.full
def test_exploit_starts_from_a_runs_network_and_imports_nothing_that_a_model_names(run, tmp_path):
    exploit(run, tmp_path / "warm", TWO, 5, search_deals=0, settings=TINY)
    assert Checkpoint.read(tmp_path / "warm").recipe.start == str(run)
    assert (tmp_path / "warm/response.onnx").exists()
    exploit(run / "actors/0.onnx", tmp_path / "scratch", TWO, 5, search_deals=0, settings=TINY)
    assert Checkpoint.read(tmp_path / "scratch").recipe.network.actor is None


@pytest.mark.full
def test_a_sweep_takes_an_object(tmp_path):
    module, settings = nets.Linear(), {name: TINY[name] for name in TINY if name != "threads"}
    before = arrays_of(module.state_dict())
    sweep("quick-2p", tmp_path, {}, 2, deals=5, settings=settings | {"network.actor": module})
    assert len(list(tmp_path.glob("*/policy.onnx"))) == 2
    assert same(arrays_of(module.state_dict()), before)


@pytest.mark.parametrize(
    ("role", "spec", "words"),
    [
        ("actor", NETS + "Linear:outputs=55", r"logits of shape \(7, 55\).*must be \(7, 56\)"),
        ("critic", NETS + "Linear", r"values of shape \(7, 56\)"),
        ("actor", NETS + "Linaer", "has no class Linaer: did you mean 'Linear'"),
        ("actor", NETS + "Linear:output=1", "no option 'output'"),
        ("actor", NETS + "Linear:outputs=wide", "fails in __init__"),
        ("actor", "no_such_file:Mlp", "cannot import no_such_file"),
        ("actor", "my_nets.py", "write module:Class"),
        ("actor", NETS + "NoModule", "is no torch.nn.Module"),
        ("actor", NETS + "Peeks", "`state`, which its seat cannot see"),
        ("actor", NETS + "Critic", "`state`, which its seat cannot see"),
        ("actor", NETS + "Misspells", "did you mean 'history'"),
        ("actor", NETS + "Breaks", "Breaks fails in forward .*7x1007"),
        ("actor", nets.Linear, r"pass an instance, like Linear\(\)"),
    ],
)
def test_a_faulty_network_is_refused_before_any_work(tmp_path, role, spec, words):
    with pytest.raises(GuinoteError, match=words):
        train("quick-2p", tmp_path / "run", settings=TINY | {f"network.{role}": spec})
    assert not (tmp_path / "run").exists()


def test_a_loss_that_turns_nan_is_named_and_the_last_good_checkpoint_stays(tmp_path):
    settings = TINY | {"network.actor": NETS + "Diverges", "log.checkpoint_seconds": 0}
    with pytest.raises(GuinoteError, match="diverged: loss/actor_side is NaN"):
        train("quick-2p", tmp_path, settings=settings)
    assert Checkpoint.read(tmp_path).progress.updates == 2
    assert all(np.isfinite(each).all() for each in weights(tmp_path).values())


def test_a_network_that_cannot_be_exported_still_trains(tmp_path, caplog):
    train("quick-2p", tmp_path, settings=TINY | {"network.actor": NETS + "Branches"})
    assert "will need torch and its actor's class to play" in caplog.text
    with pytest.raises(GuinoteError, match="Branches cannot be exported to ONNX"):
        export(tmp_path, tmp_path / "cpu.onnx")


def test_a_network_is_shown_neither_house_rules_nor_declaring():
    class Spy(nets.Linear):
        def forward(self, observation, action_mask):
            self.seen = observation[:, observation_fields()["rules"]], action_mask[:, DECLARE]
            return super().forward(observation)

    given = dict(example_columns(Rules(open_cantes=True), 3)) | {"action_mask": torch.ones(3, 56)}
    network = Network(Spy(), "actor", "")
    network(network.encode(given))
    assert not any(each.any() for each in network.module.seen)


def test_a_built_in_start_names_the_setting_that_is_in_the_way(tmp_path):
    with pytest.raises(GuinoteError, match="actor = built-in"):
        train("quick-2p", tmp_path, settings=OWN | {"start": str(SAMPLES / "run-v1")})
