"""Each value here was worked out by hand."""

from math import log

import pytest
import torch
from torch import tensor

from guinote_train.ppo import losses
from guinote_train.ppo.advantages import gae, importance_weights
from guinote_train.ppo.optimiser import orthogonalise
from guinote_train.ppo.rollout import sample_actions
from guinote_train.ppo.schedule import schedule_at
from guinote_train.ppo.update import with_targets
from guinote_train.runs.recipe import PPOSettings


@pytest.mark.parametrize(
    ("ratio", "advantage", "loss", "slope"),
    [
        (1.1, 2.0, -2.2, -2.2),
        (1.5, 2.0, -2.4, 0),  # a gain beyond the clip counts for nothing
        (0.5, -2.0, 1.6, 0),
        (1.5, -2.0, 3.0, 3.0),  # a loss beyond it counts in full
        (0.5, 2.0, -1.0, -1.0),
    ],
)
def test_the_clipped_loss(ratio, advantage, loss, slope):
    log_ratio = tensor(log(ratio), requires_grad=True)
    found = losses.clipped_policy_loss(log_ratio, tensor(advantage), 0.2)
    found.backward()
    assert (found.item(), log_ratio.grad.item()) == pytest.approx((loss, slope))


def test_an_illegal_action_has_no_chance_and_no_entropy():
    logits, mask = tensor([[0, log(3), 50]]), tensor([[True, True, False]])
    log_policy = losses.masked_log_softmax(logits, mask)
    assert log_policy.exp()[0].tolist() == pytest.approx([0.25, 0.75, 0])
    assert losses.entropy(log_policy).item() == pytest.approx(0.562335)
    drawn = sample_actions(log_policy.expand(4000, 3), mask.expand(4000, 3), torch.Generator())
    assert (drawn.max(), drawn.float().mean()) == (1, pytest.approx(0.75, abs=0.03))


def test_the_other_losses():
    chances = losses.win_loss(tensor([log(3), log(3)]), tensor([1.0, -1.0]))
    assert chances.tolist() == pytest.approx([log(4 / 3), log(4)])
    returns = tensor([[1.0, 3.0]])
    assert losses.value_loss(tensor([[0.0, 0.0]]), returns).item() == 5
    assert losses.value_loss(tensor([[0.5]]), returns).item() == 0.25
    copied = losses.imitation_loss(tensor([[0.25, 0.75]]).log(), tensor([[0.5, 0.5]]))
    assert copied.item() == pytest.approx(0.836988)


@pytest.mark.parametrize(
    ("progress", "actor", "critic", "entropy", "shaping"),
    [
        (0, 0, 1, 0.1, 2),
        (0.1, 0.225, 0.9, 0.09, 1.75),
        (0.2, 0.8, 0.8, 0.08, 1.5),
        (0.9, 0.1, 0.1, 0.01, 0),
    ],
)
def test_the_schedule_warms_up_only_the_actor(progress, actor, critic, entropy, shaping):
    settings = PPOSettings(lr=1, muon_lr=0.5, warmup=0.2, entropy=0.1, final_entropy=0, shaping=2)
    found = schedule_at(progress, settings)
    assert found.step_sizes["actor"] == pytest.approx((actor, actor / 2))
    assert found.step_sizes["critic"] == pytest.approx((critic, critic / 2))
    assert (found.entropy, found.shaping) == pytest.approx((entropy, shaping))


def test_the_critic_alone_takes_larger_steps():
    found = schedule_at(0.5, PPOSettings(lr=0.2, muon_lr=0.1, critic_lr_factor=3)).step_sizes
    assert found["actor"] == pytest.approx((0.1, 0.05))
    assert found["critic"] == pytest.approx((0.3, 0.15))


@pytest.mark.parametrize(
    ("lam", "expected"),
    [(0, [0.1, 0.2, 0.6, 1.4]), (0.5, [0.35, 0.5, 0.6, 1.4]), (1, [0.9, 0.8, 0.6, 1.4])],
)
def test_advantages_stop_at_a_hands_end(lam, expected):
    rewards, values = tensor([0.0, 0, 1, 0]), tensor([0.1, 0.2, 0.4, -0.9, 0.5])
    assert gae(rewards, values, rewards == 1, lam).tolist() == pytest.approx(expected)


def test_targets_are_the_movers_and_shaping_reaches_only_the_advantage():
    rollout = {
        "rewards": tensor([[[0.0, 3.0]], [[1.0, -3.0]]]),
        "done": tensor([[False], [True]]),
        "sign": tensor([[1.0], [-1.0]]),
        "values": torch.zeros(2, 1, 2),
    }
    plain, shaped = (with_targets(rollout, torch.ones(1, 2), 1, each)[0] for each in (0, 1))
    for targets in (plain, shaped):
        assert targets["outcome"].tolist() == [1, -1]
        assert targets["returns"].tolist() == [[1, 0], [-1, 3]]
    assert plain["advantage"].tolist() == pytest.approx([1, -1])
    assert shaped["advantage"].tolist() == pytest.approx([-1, 1])  # from 1 and 2


def test_importance_sampling_keeps_the_surprises_and_leaves_every_mean_as_it_was():
    generator = torch.Generator().manual_seed(0)
    advantages = torch.randn(200_000, generator=generator)
    chances = torch.rand(200_000, generator=generator)
    weights = importance_weights(advantages, chances.log(), 0.4, generator)
    is_drawn = (weights > 0).float()
    assert is_drawn.mean() == pytest.approx(0.4, abs=0.02)
    assert is_drawn[chances < 0.2].mean() > 2 * is_drawn[chances > 0.8].mean()
    for values in (chances, advantages.abs(), (chances > 0.9).float()):
        assert (weights * values).mean().item() == pytest.approx(values.mean().item(), rel=0.04)


@pytest.mark.parametrize("shape", [(16, 16), (16, 40), (40, 16)])
def test_muon_levels_the_singular_values(shape):
    matrices = torch.randn(3, *shape, generator=torch.Generator().manual_seed(0))
    singular = torch.linalg.svdvals(orthogonalise(matrices + 6 * torch.eye(*shape)))
    assert 0.6 < singular.min() < singular.max() < 1.25
