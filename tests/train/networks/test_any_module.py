"""Modules that are unusual in how they hold their weights."""

import pytest
import torch
from torch import nn

from guinote_env import GuinoteError
from guinote_train import train
from guinote_train.networks.interface import arrays_of
from guinote_train.runs.checkpoint import Checkpoint
from tests.support import TINY, same
from tests.train.runs.test_runs import arrays, interrupted

ONE_THREAD = TINY | {"threads": 1, "steps": 1024}


@pytest.fixture(autouse=True)
def _no_onnx(monkeypatch):
    """Tracing takes longer than these runs."""
    monkeypatch.setattr("guinote_train.exporting.writer.RunWriter._trace", lambda _: None)


class Mlp(nn.Sequential):
    def __init__(self, dropout=0.0):
        torch.manual_seed(0)
        super().__init__(nn.Linear(1008, 8), nn.Dropout(dropout), nn.Linear(8, 56))

    def hidden_matrices(self):
        return [self[2].weight]


def trained(folder, actor, **options):
    train("quick-2p", folder, settings=ONE_THREAD, actor=actor, **options)
    return Checkpoint.read(folder).part("model.actor.")


def test_a_parameter_trains_alike_whatever_its_layout(tmp_path):
    strided = Mlp()
    for layer in (strided[0], strided[2]):
        layer.weight = nn.Parameter(layer.weight.detach().T.contiguous().T)
    expected, found = trained(tmp_path / "plain", Mlp()), trained(tmp_path / "strided", strided)
    assert not strided[0].weight.is_contiguous()
    for name in expected:
        assert found[name] == pytest.approx(expected[name], abs=1e-3)


def test_a_shared_trunk_learns_from_both_losses_and_stays_one(tmp_path):
    def trunk_after(name, shares):
        actor = Mlp()
        critic = nn.Sequential(actor[0] if shares else Mlp()[0], nn.Linear(8, 1))
        stored = trained(tmp_path / name, actor, critic=critic)
        assert same(stored, arrays_of(actor.state_dict()))
        assert (critic[0].weight is actor[0].weight) == shares
        return stored["0.weight"], Checkpoint.read(tmp_path / name).arrays["model.critic.0.weight"]

    shared, apart = trunk_after("shared", True), trunk_after("apart", False)
    assert same(*shared)
    assert not any(same(shared[0], each) for each in apart)


def test_a_compiled_module_trains_as_the_module_inside(tmp_path):
    expected = trained(tmp_path / "plain", Mlp())
    assert same(trained(tmp_path / "compiled", torch.compile(Mlp(), backend="eager")), expected)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (torch.jit.script, "is scripted"),
        (Mlp.double, r"torch.float64.*call module.float\(\)"),
        (Mlp.bfloat16, "torch.bfloat16"),
        (Mlp.half, "torch.float16"),
    ],
)
def test_what_cannot_train_is_refused_before_anything_is_written(tmp_path, change, words):
    with pytest.raises(GuinoteError, match=words):
        trained(tmp_path / "run", change(Mlp()))
    assert not (tmp_path / "run").exists()


def test_dropout_goes_on_after_a_resume_as_if_the_run_had_not_stopped(tmp_path):
    settings = ONE_THREAD | {"network.actor": f"{__name__}:Mlp:dropout=0.3"}
    train("quick-4p", tmp_path / "whole", settings=settings)
    train(None, interrupted(tmp_path / "parts", 2, settings), resume=True)
    assert same(arrays(tmp_path / "whole"), arrays(tmp_path / "parts"))
