"""Each value here was worked out by hand."""

from math import log

import pytest
import torch
from torch import tensor

from guinote_train.algorithms import PPO, gae, losses
from guinote_train.learning.optimiser import orthogonalise, step_factor
from guinote_train.learning.rollout import Minibatch, sample_actions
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
    noise = torch.arange(4000) / 4000
    drawn = sample_actions(log_policy.exp().expand(4000, 3), mask.expand(4000, 3), noise)
    assert (drawn.max(), drawn.float().mean()) == (1, pytest.approx(0.75, abs=0.001))


@pytest.mark.parametrize("noise", [0, 1 - 2**-24, 1])
@pytest.mark.parametrize(("policy", "action"), [([9, 0, 0.1, 9], 2), ([9, 0, 0, 9], 1)])
def test_no_rounding_draws_an_illegal_action_or_one_without_a_chance(policy, action, noise):
    mask = tensor([[False, True, True, False]])
    assert sample_actions(tensor([policy]), mask, tensor([noise])).item() == action


def test_the_other_losses():
    chances = losses.win_loss(tensor([log(3), log(3)]), tensor([1.0, -1.0]))
    assert chances.tolist() == pytest.approx([log(4 / 3), log(4)])
    returns = tensor([[1.0, 3.0]])
    assert losses.value_loss(tensor([[0.0, 0.0]]), returns).item() == 5
    assert losses.value_loss(tensor([[0.5]]), returns).item() == 0.25
    copied = losses.imitation_loss(tensor([[0.25, 0.75]]).log(), tensor([[0.5, 0.5]]))
    assert copied.item() == pytest.approx(0.836988)


@pytest.mark.parametrize(
    ("progress", "actor", "critic"),
    [(0, 0, 3), (0.1, 0.225, 2.7), (0.2, 0.8, 2.4), (0.9, 0.1, 0.3)],
)
def test_only_the_actor_warms_up_and_only_the_critic_takes_larger_steps(progress, actor, critic):
    settings = PPOSettings(warmup=0.2, critic_lr_factor=3)
    found = [step_factor(role, progress, settings) for role in ("actor", "critic")]
    assert found == pytest.approx([actor, critic])


@pytest.mark.parametrize(
    ("lam", "expected"),
    [(0, [0.1, 0.2, 0.6, 1.4]), (0.5, [0.35, 0.5, 0.6, 1.4]), (1, [0.9, 0.8, 0.6, 1.4])],
)
def test_advantages_stop_at_a_hands_end(lam, expected):
    rewards, values = tensor([0.0, 0, 1, 0]), tensor([0.1, 0.2, 0.4, -0.9, 0.5])
    assert gae(rewards, values, rewards == 1, lam).tolist() == pytest.approx(expected)


def targets_of(rollout, progress=0.0, **settings):
    """By a critic that expects 1 of everything after the last turn."""
    ppo = PPO(None, lambda _: {"values": torch.ones(1, 2)}, PPOSettings(lam=1, **settings))
    ppo.progress.fill_(progress)
    return ppo.targets(rollout, {"sign": torch.ones(rollout["sign"].shape[1])})


@pytest.mark.parametrize(
    ("shaping", "progress", "first"),
    # The advantages are 1 and 3 * shaping - 1, and shaping has faded out by 0.8.
    [(0, 0, 1), (1, 0, -1), (2, 0.5, -1), (2, 0.55, 1), (100, 0.8, 1), (100, 0.9, 1)],
)
def test_targets_are_the_movers_and_shaping_reaches_only_the_advantage(shaping, progress, first):
    rollout = {
        "rewards": tensor([[[0.0, 3.0]], [[1.0, -3.0]]]),
        "done": tensor([[False], [True]]),
        "sign": tensor([[1.0], [-1.0]]),
        "values": torch.zeros(2, 1, 2),
        "policy": torch.ones(2, 1, 1),
        "action": torch.zeros(2, 1, dtype=int),
        "weight": torch.ones(2, 1),
    }
    targets = targets_of(rollout, progress, shaping=shaping)
    assert targets["outcome"][:, 0].tolist() == [1, -1]
    assert targets["returns"][:, 0].tolist() == [[1, 0], [-1, 3]]
    assert targets["advantage"][:, 0].tolist() == pytest.approx([first, -first])


def test_importance_sampling_keeps_the_surprises_and_leaves_every_mean_as_it_was():
    size, generator = 200_000, torch.Generator().manual_seed(0)
    rewards = torch.randn(1, size, 2, generator=generator)
    chances, noise = torch.rand(2, size, generator=generator)
    rollout = {"rewards": rewards, "values": 0 * rewards, "policy": chances[None, :, None]}
    rollout |= dict.fromkeys(("sign", "weight"), torch.ones(1, size))
    rollout |= {"done": torch.ones(1, size, dtype=bool), "action": torch.zeros(1, size, dtype=int)}
    targets = targets_of(rollout)
    columns = {"chance": chances, "size": targets["advantage"][0].abs(), "sure": chances > 0.9}
    rows = Minibatch(columns | {"noise": noise}, torch.arange(size))
    drawn, weights = rows.sample(0.4, targets["importance"][0])
    assert drawn.size == 0.4 * size
    assert (drawn["chance"] < 0.2).sum() > 2 * (drawn["chance"] > 0.8).sum()
    for name, values in columns.items():
        assert (weights * drawn[name]).sum().item() == pytest.approx(
            values.float().mean().item(), rel=0.04
        )


@pytest.mark.parametrize("share", [0.5, 1])
def test_a_decision_without_importance_never_counts(share):
    importance = tensor([0.0, 0, 0, 2])
    rows = Minibatch({"noise": torch.arange(4) / 4, "importance": importance}, torch.arange(4))
    drawn, weights = rows.sample(share, importance)
    assert weights.tolist() == (drawn["importance"] / 8).tolist()


@pytest.mark.parametrize("shape", [(16, 16), (16, 40), (40, 16)])
def test_muon_levels_the_singular_values(shape):
    matrices = torch.randn(3, *shape, generator=torch.Generator().manual_seed(0))
    singular = torch.linalg.svdvals(orthogonalise(matrices + 6 * torch.eye(*shape)))
    assert 0.6 < singular.min() < singular.max() < 1.25
