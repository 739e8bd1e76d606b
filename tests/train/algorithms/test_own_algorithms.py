"""Algorithms as users write them, sound and faulty."""

import re

import pytest
import torch

from guinote_agents import evaluate
from guinote_env import GuinoteError, Rules
from guinote_train import read_curves, train
from guinote_train.algorithms import PPO, Algorithm
from guinote_train.runs.checkpoint import Checkpoint
from tests.support import ROOT, TINY, same
from tests.train.runs.test_runs import arrays, interrupted

HERE = f"{__name__}:"
EXAMPLES = ROOT / "examples" / "algorithms"


class WithState(PPO):
    """A parameter, a buffer and curves of its own."""

    def __init__(self, actor, critic, settings, goal=1.0):
        super().__init__(actor, critic, settings)
        self.goal, self.level = goal, torch.nn.Parameter(torch.zeros(()))
        self.register_buffer("updates", torch.zeros(()))

    def targets(self, rollout, following):
        return super().targets(rollout, following) | {"mine/updates": self.updates.clone()}

    def loss(self, rows):
        loss, figures = super().loss(rows)
        return loss + (self.level - self.goal) ** 2, figures | {"mine/level": self.level}

    def after_update(self):
        self.updates += 1


class NoLoss(Algorithm):
    act = PPO.act


class NoPolicy(PPO):
    def act(self, seen):
        return {"values": self.values(seen)}


class FlatTargets(PPO):
    def targets(self, rollout, following):
        return {"advantage": rollout["sign"].flatten()}


class BareLoss(PPO):
    def loss(self, rows):
        return super().loss(rows)[0]


class Misspells(PPO):
    def loss(self, rows):
        return rows["advantages"].mean(), {}


@pytest.mark.parametrize("algorithm", ["mmd", HERE + "WithState:goal=-2"])
def test_an_algorithms_own_state_resumes_exactly(tmp_path, algorithm):
    settings = TINY | {"algorithm": algorithm}
    train("quick-4p", tmp_path / "whole", settings=settings)
    train(None, interrupted(tmp_path / "parts", 3, settings), resume=True)
    assert Checkpoint.read(tmp_path / "whole").part("model.algorithm.")
    assert same(arrays(tmp_path / "whole"), arrays(tmp_path / "parts"))


def test_a_class_is_an_argument_and_its_figures_are_curves(tmp_path):
    train("quick-2p", tmp_path, settings=TINY, algorithm=WithState)
    curves = read_curves(tmp_path)
    assert list(curves["mine/updates"]) == list(range(8))
    assert curves["mine/level"].is_monotonic_increasing and curves["mine/level"].iloc[-1] > 0


@pytest.mark.parametrize(
    ("algorithm", "words"),
    [
        ("mdd", "no algorithm 'mdd': did you mean 'mmd'"),
        ("mmd:magnit=1", "did you mean 'magnet'"),
        ("mmd:magnet_rate=2", "magnet_rate must be"),
        ("imitation", "`teacher` go together"),
        ("tests.train.nets:Linear", "no class derived from"),
        (HERE + "NoLoss", "has no method loss"),
        (HERE + "NoPolicy", r"`policy` of shape \(hands, 56\)"),
        (HERE + "FlatTargets", r"'advantage' as shape \(256,\).*starts with \(16, 16\)"),
        (HERE + "BareLoss", "a number and a dict"),
        (HERE + "Misspells", "Misspells fails in loss .*advantages"),
    ],
)
def test_a_faulty_algorithm_is_refused_before_anything_is_written(tmp_path, algorithm, words):
    with pytest.raises(GuinoteError, match=words):
        train("quick-2p", tmp_path / "run", settings=TINY, algorithm=algorithm)
    assert not (tmp_path / "run").exists()


def test_the_algorithm_in_the_docs_trains(tmp_path):
    names, page = {}, (ROOT / "docs" / "algorithms.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    train("quick-2p", tmp_path, settings=TINY, algorithm=names["Reinforce"])
    assert read_curves(tmp_path)["gradient/actor"].max() > 0


@pytest.mark.parametrize(
    ("settings", "opponent", "least"),
    [
        (TINY | {"steps": 60_000, "ppo.turns": 128, "threads": 1}, "random", 0.55),
        pytest.param({}, "heuristic", 0.5, marks=pytest.mark.full),
    ],
)
def test_deep_monte_carlo_learns(tmp_path, monkeypatch, settings, opponent, least):
    assert len((EXAMPLES / "deep_monte_carlo.py").read_text().splitlines()) < 80
    monkeypatch.syspath_prepend(EXAMPLES)
    train(EXAMPLES / "deep_monte_carlo.toml", tmp_path, settings=settings)
    assert evaluate(tmp_path, opponent, Rules(players=2), 2000, seed=1).ci95[0] > least
