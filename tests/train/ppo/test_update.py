from math import log

import pytest
import torch
from torch import nn, tensor
from torch.utils._python_dispatch import TorchDispatchMode

from guinote_train.networks.actor_critic import build_networks
from guinote_train.networks.interface import Network, arrays_of
from guinote_train.ppo.learner import Learner
from guinote_train.ppo.process_group import ProcessGroup
from guinote_train.ppo.rollout import Minibatch, shuffled
from guinote_train.ppo.schedule import schedule_at
from guinote_train.ppo.update import actor_loss, learn, play, update, with_targets
from guinote_train.runs.checkpoint import Checkpoint, Progress
from guinote_train.runs.recipe import PPOSettings, Recipe
from tests.support import TINY, same


def learner_of(settings, threads=1):
    recipe = Recipe.from_settings(TINY | settings)
    networks = build_networks(recipe, {}, torch.device("cpu"))
    return Learner(Checkpoint("", {}, recipe, Progress(), {}), networks, threads, ProcessGroup())


class Constant(nn.Module):
    """Chances of 1/4 and 3/4 for the first two actions."""

    def __init__(self):
        super().__init__()
        self.logits = nn.Parameter(tensor([0, log(3)] + [0.0] * 54))

    def forward(self, observation):
        return {"logits": self.logits.expand(1, 56), "win_logit": tensor([log(3)])}


@pytest.mark.parametrize(
    ("clip", "bonus", "expected"),
    [(0.2, 0, -1.2), (0.4, 0, -1.4), (0.6, 0, -1.5), (0.2, 1, -1.2 - 0.562335)],
)
def test_the_actors_loss_is_clipped_and_entropy_lowers_it(clip, bonus, expected):
    rows = {
        "observation": torch.zeros(1, 1008),
        "action_mask": torch.arange(56)[None] < 2,
        "action": tensor([1]),
        "log_probability": tensor([log(0.5)]),
        "self_play": tensor([True]),
        "weight": tensor([4.0]),
    } | dict.fromkeys(("advantage", "outcome"), tensor([1.0]))
    actor, settings = Network(Constant(), "actor", ""), PPOSettings(clip=clip, win_weight=0.1)
    loss, _ = actor_loss(actor, rows, 4, settings, bonus)
    assert loss.item() == pytest.approx(expected + 0.1 * log(4 / 3))


@pytest.mark.parametrize("epochs", [1, 3])
def test_each_epoch_learns_from_every_decision_once(epochs, monkeypatch):
    learner, seen = learner_of({"ppo.epochs": epochs}), []
    monkeypatch.setattr(
        "guinote_train.ppo.update.learn", lambda _, rows, *__: seen.append(rows.rows.tolist()) or {}
    )
    update(learner.workers[0], learner.recipe.ppo, schedule_at(0, learner.recipe.ppo))
    assert len({tuple(each) for each in seen}) == len(seen) == 2 * epochs
    for first, second in zip(seen[::2], seen[1::2], strict=True):
        assert sorted(first + second) == list(range(256))


@pytest.mark.parametrize(("share", "count"), [(1, 128), (0.25, 32), (1e-9, 1)])
def test_the_critic_learns_from_its_share_of_each_minibatch(share, count):
    learner, sizes = learner_of({"ppo.critic_share": share}), []
    worker, settings = learner.workers[0], learner.recipe.ppo

    def note(_critic, _columns, outputs):
        if outputs["values"].requires_grad:
            sizes.append(len(outputs["values"]))

    worker.critic.register_forward_hook(note)
    update(worker, settings, schedule_at(0, settings))
    assert sizes == [count, count]


@pytest.mark.parametrize("warmup", [0, 0.5])
def test_warming_up_starts_with_a_still_actor_and_a_ratio_of_1(warmup):
    learner = learner_of({"ppo.warmup": warmup})
    learner.actor.tensors()["suit_out"].mul_(100)
    before = {role: arrays_of(each.tensors()) for role, each in learner.networks.items()}
    figures = learner.update(0, 0.0)
    assert not same(before["critic"], arrays_of(learner.networks["critic"].tensors()))
    assert same(before["actor"], arrays_of(learner.actor.tensors())) == bool(warmup)
    assert (abs(figures["policy/kl"]) < 1e-7) == bool(warmup)


def test_an_entropy_bonus_makes_the_policy_less_sure():
    def entropy_after(bonus):
        learner = learner_of({"ppo.entropy": bonus, "ppo.actor_share": 1})
        learner.actor.tensors()["suit_out"].mul_(300)
        return [learner.update(number, 0.0)["policy/entropy"] for number in range(24)][-1]

    assert entropy_after(10) > entropy_after(0) + 0.2


class Waits(TorchDispatchMode):
    """Notes the operators that make a program wait for its GPU."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, operator, _types, arguments=(), keywords=None):
        is_masking = "index." in str(operator) and any(
            each is not None and each.dtype == torch.bool for each in arguments[1]
        )
        if is_masking or any(name in str(operator) for name in ("_local_scalar", "nonzero")):
            self.found.append(operator)
        return operator(*arguments, **keywords or {})


@pytest.mark.parametrize("actor", [None, "tests.train.nets:Everything"])
def test_a_minibatch_never_waits_for_the_device_nor_leaves_it(actor):
    learner = learner_of({"network.compiled": False, "network.actor": actor})
    worker, settings = learner.workers[0], learner.recipe.ppo
    decisions = with_targets(*play(worker, 4), 1, 0)[0] | {"weight": torch.ones(64)}
    (rows,) = shuffled(decisions, 1, worker.generator)
    with Waits() as waits:
        learn(worker, rows, rows, settings, schedule_at(0, settings))
        assert not waits.found
        rows.where("weight")
        assert waits.found

    # On torch's device without data, a tensor that was left on the CPU is an error.
    worker.actor.to("meta"), worker.critic.to("meta")
    worker.step = lambda gradients, _: gradients
    on_meta = {name: column.to("meta") for name, column in decisions.items()}
    rows = Minibatch(on_meta, rows.rows.to("meta"))
    figures = learn(worker, rows, rows, settings, schedule_at(0, settings))
    assert {each.device.type for each in figures.values()} == {"meta"}
