from math import log

import pytest
import torch
from torch import nn, tensor

from guinote_train.algorithms import PPO
from guinote_train.learning.rollout import Minibatch
from guinote_train.networks.interface import Network, arrays_of
from guinote_train.runs.recipe import PPOSettings
from tests.support import same
from tests.train.trainers import trainer_of


class Constant(nn.Module):
    """Chances of 1/4 and 3/4 for the first two actions."""

    def __init__(self):
        super().__init__()
        self.logits = nn.Parameter(tensor([0, log(3)] + [0.0] * 54))

    def forward(self, observation):
        return {"logits": self.logits.expand(1, 56), "win_logit": tensor([log(3)])}


@pytest.mark.parametrize(
    ("clip", "progress", "expected"),
    [(0.2, 1, -1.2), (0.4, 1, -1.4), (0.6, 1, -1.5), (0.2, 0.75, -1.2 - 0.562335)],
)
def test_the_actors_loss_is_clipped_and_a_fading_entropy_bonus_lowers_it(clip, progress, expected):
    columns = {
        "observation": torch.zeros(1, 1008),
        "action_mask": torch.arange(56)[None] < 2,
        "action": tensor([1]),
        "log_probability": tensor([log(0.5)]),
        "self_play": tensor([True]),
        "returns": torch.zeros(1, 2),
    } | dict.fromkeys(("advantage", "outcome", "importance"), tensor([1.0]))
    settings = PPOSettings(clip=clip, win_weight=0.1, entropy=4, final_entropy=0)
    ppo = PPO(Network(Constant(), "actor", ""), Network(nn.Linear(1008, 1), "critic", ""), settings)
    ppo.progress.fill_(progress)
    loss, figures = ppo.loss(Minibatch(columns, tensor([0])))
    assert (loss - figures["loss/value"]).item() == pytest.approx(expected + 0.1 * log(4 / 3))


@pytest.mark.parametrize("epochs", [1, 3])
def test_each_epoch_learns_from_every_decision_once(epochs):
    trainer, seen = trainer_of({"ppo.epochs": epochs}), []
    gradients = trainer.gradients
    trainer.gradients = lambda *given: seen.append(given[-1].tolist()) or gradients(*given)
    trainer.update()
    assert len({tuple(each) for each in seen}) == len(seen) == 2 * epochs
    for first, second in zip(seen[::2], seen[1::2], strict=True):
        assert sorted(first + second) == list(range(256))


@pytest.mark.parametrize(("share", "count"), [(1, 128), (0.25, 32), (1e-9, 1)])
def test_the_critic_learns_from_its_share_of_each_minibatch(share, count):
    trainer, sizes = trainer_of({"ppo.critic_share": share}), []

    def note(_critic, _columns, outputs):
        if outputs["values"].requires_grad:
            sizes.append(len(outputs["values"]))

    trainer.algorithm.critic.register_forward_hook(note)
    trainer.update()
    assert sizes == [count, count]


@pytest.mark.parametrize("warmup", [0, 0.5])
def test_warming_up_starts_with_a_still_actor_and_a_ratio_of_1(warmup):
    trainer = trainer_of({"ppo.warmup": warmup})
    actor, critic = (each.tensors() for each in trainer.algorithm.networks())
    actor["suit_out"].mul_(100)
    before = arrays_of(actor), arrays_of(critic)
    figures = trainer.update()
    assert not same(before[1], arrays_of(critic))
    assert same(before[0], arrays_of(actor)) == bool(warmup)
    assert (abs(figures["policy/kl"]) < 1e-7) == bool(warmup)


@pytest.mark.parametrize("muon_inputs", [False, True])
def test_muon_steps_the_inputs_if_asked(muon_inputs):
    trainer = trainer_of({"ppo.muon_inputs": muon_inputs, "ppo.lr": 1e-9})
    weights = trainer.algorithm.actor.tensors()["suit_in"]
    before = weights.clone()
    trainer.update()
    assert torch.allclose(weights, before, atol=1e-6) != muon_inputs


def last_figures(settings, updates=24):
    trainer = trainer_of({"steps": 10**9, "ppo.actor_share": 1} | settings)
    trainer.algorithm.actor.tensors()["suit_out"].mul_(300)
    return [trainer.update() for _ in range(updates)][-1]


def test_an_entropy_bonus_makes_the_policy_less_sure():
    high, none = (last_figures({"ppo.entropy": each})["policy/entropy"] for each in (10, 0))
    assert high > none + 0.2


def test_mmd_without_its_two_terms_is_ppo():
    ppo, mmd = (last_figures({"algorithm": each}, 2) for each in ("ppo", "MMD:magnet=0,proximal=0"))
    assert mmd["loss/total"] == pytest.approx(ppo["loss/total"], rel=1e-4)


@pytest.mark.full
def test_the_magnet_pulls_the_policy():
    specs = (f"mmd:magnet={weight},magnet_rate=0" for weight in (10, 0))
    pulled, free = (last_figures({"algorithm": each})["policy/kl_to_magnet"] for each in specs)
    assert pulled < free / 2


def test_the_magnet_follows_the_actor_at_its_rate():
    trainer = trainer_of({"algorithm": "mmd:magnet_rate=0.25"})
    actor, magnet = trainer.algorithm.actor.tensors(), trainer.algorithm.magnet.tensors()
    before = magnet["own"].clone()
    trainer.update()
    assert not torch.equal(actor["own"], before)
    assert torch.allclose(magnet["own"], 0.75 * before + 0.25 * actor["own"], atol=1e-6)
