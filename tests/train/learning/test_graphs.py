"""The GPU's path. On the CPU torch's tracers stand in for its compiler and for CUDA graphs."""

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

from guinote_agents import evaluate
from guinote_env import Rules
from guinote_train import read_curves, train
from guinote_train.learning import graphs
from guinote_train.networks.devices import Device
from guinote_train.selfplay import hands
from tests.support import TINY, same
from tests.train.runs.test_runs import arrays, interrupted
from tests.train.trainers import trainer_of

LIKE_A_GPU = Device(is_gpu=True)
SHORT = {"ppo.turns": 2, "ppo.minibatch": 16, "steps": 320}
POOL = {
    "mix.opponents": ["past", "heuristic", "policy:level=2", "policy"],
    "mix.opponent_share": 0.75,
}
OWN = {"network.actor": "tests.train.nets:Everything"}
KINDS = [
    pytest.param({}, id="ppo"),
    pytest.param(POOL | {"algorithm": "mmd"}, id="mmd-pool", marks=pytest.mark.full),
    pytest.param(OWN | {"teacher": "policy"}, id="imitation-own", marks=pytest.mark.full),
    pytest.param(
        {"algorithm": "examples.algorithms.deep_monte_carlo:DeepMonteCarlo"},
        id="example",
        marks=pytest.mark.full,
    ),
]


def traced(run, _device):
    """Like a CUDA graph, it runs no Python, and a value that the host asks for is an error."""
    graph, calls = torch.no_grad()(make_fx(lambda: run())().forward), []
    # Tracing has done the first replay's work.
    return lambda: graph() if calls else calls.append(graph)


@pytest.mark.parametrize("settings", KINDS)
def test_rollouts_minibatches_and_steps_replay_as_whole_graphs(settings, monkeypatch):
    recorded = []
    monkeypatch.setattr(torch, "compile", lambda function, **_: function)
    monkeypatch.setattr(graphs, "warm_up", lambda run, _: run())
    monkeypatch.setattr(graphs, "record", lambda *given: recorded.append(0) or traced(*given))
    results = []
    for compiles in (False, True):
        trainer = trainer_of(SHORT | settings, LIKE_A_GPU._replace(compiles=compiles))
        figures = [trainer.update()["loss/total"] for _ in range(6)]
        results.append([figures, trainer.to_arrays()])
    assert len(recorded) == 2 + len(trainer.algorithm.networks())
    assert same(*results)


@pytest.mark.parametrize("settings", KINDS)
def test_torch_compiles_each_part_without_a_break_and_only_once(settings, monkeypatch):
    compiled, compile_with = [], torch.compile

    def backend(graph, _inputs):
        compiled.append(graph)
        return graph

    def compile_whole(function, **options):
        return compile_with(function, backend=backend, fullgraph=True, **options)

    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", compile_whole)
    monkeypatch.setattr("guinote_train.trainer.Replayed", lambda work, _: work)
    trainer = trainer_of(SHORT | settings, LIKE_A_GPU._replace(compiles=True, is_half=True))
    trainer.update()
    count = len(compiled)
    trainer.update()
    assert 2 <= count == len(compiled) <= 6


def test_bfloat16_follows_float32():
    full, half = (trainer_of({}, LIKE_A_GPU._replace(is_half=each)) for each in (False, True))
    expected, found = (each.update()["gradient/critic"] for each in (full, half))
    assert found != expected and found == pytest.approx(expected, rel=0.05)
    assert {each.dtype for each in half.algorithm.parameters()} == {torch.float32}


def test_a_hand_that_waits_for_a_frozen_network_is_not_learnt_from():
    (env,) = trainer_of({"mix.opponents": "policy", "mix.opponent_share": 1}, LIKE_A_GPU).envs
    env.begin(0)
    counted = []
    for _ in range(150):
        seen = env.observe()
        assert torch.equal(seen["weight"] > 0, seen["sign"] > 0)
        counted.append(seen["weight"].mean())
        env.step(seen["action_mask"].byte().argmax(dim=1))
    assert 0.9 < sum(counted) / len(counted) < 1


def test_the_gpus_kernel_of_self_play_is_the_cpus(gpu, monkeypatch):
    if gpu.__spec__.origin:  # the real one
        return hands.check_device(torch.device("cuda", 0))
    turns = iter(range(10**6))

    def play(self, actions, on_cpu=hands.Hands.play):
        if next(turns) % 2:
            hands.play_on_gpu(True, actions, self.tensors(), 0)
        else:
            on_cpu(self, actions)

    monkeypatch.setattr(hands.Hands, "play", play)
    hands.check_device.__wrapped__(torch.device("cpu"))
    assert next(turns) == 202


ON_A_GPU = TINY | {"device": "cuda", "network.width": 32, "network.critic_width": 32}


def test_a_run_on_a_gpu_learns_in_graphs(real_gpu, tmp_path, caplog):
    sizes = {"steps": 2 * 10**6, "ppo.hands": 2048, "ppo.minibatch": 2048}
    train("quick-2p", tmp_path, settings=ON_A_GPU | POOL | sizes)
    assert "without a graph" not in caplog.text
    assert evaluate(tmp_path, "random", Rules(players=2), 1000).win_rate > 0.9


def test_a_gpu_follows_the_cpu_in_float32(real_gpu, tmp_path):
    for device in ("cpu", "cuda"):
        settings = {"device": device, "network.compiled": False, "threads": 1, "steps": 256}
        settings |= {"ppo.minibatch": 256, "ppo.actor_share": 1, "ppo.critic_share": 1}
        train("quick-2p", tmp_path / device, settings=ON_A_GPU | settings)
    expected, found = (read_curves(tmp_path / each)["loss/total"] for each in ("cpu", "cuda"))
    assert list(found) == pytest.approx(list(expected), rel=0.01)


def test_a_run_on_a_gpu_resumes_there_and_on_a_cpu(real_gpu, tmp_path):
    settings = ON_A_GPU | {"network.compiled": False}
    train("quick-4p", tmp_path / "whole", settings=settings)
    train(None, interrupted(tmp_path / "parts", 3, settings), resume=True)
    whole, parts = (arrays(tmp_path / each)["model.actor.own"] for each in ("whole", "parts"))
    assert parts == pytest.approx(whole, abs=1e-3)
    more = {"device": "cpu", "steps": 2304}
    assert train(None, tmp_path / "parts", resume=True, settings=more).steps == 2304
