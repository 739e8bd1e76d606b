import numpy as np
import pytest
import torch

from guinote_agents import evaluate, load
from guinote_agents.kernels.network import pack_inputs
from guinote_agents.policy.architecture import OUTPUT_ACTIONS
from guinote_env import Batch, Rules, observation_fields
from guinote_train import export, train
from guinote_train.kernels.experience import lambda_returns
from guinote_train.networks.actor_critic import ActorCritic
from guinote_train.networks.compiled import Passes
from guinote_train.networks.devices import DevicePasses
from guinote_train.ppo.advantages import thinned_weights
from guinote_train.ppo.optimiser import orthogonalise
from guinote_train.ppo.process_group import Peers
from guinote_train.ppo.update import PPO
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.recipe import Recipe
from tests.support import TINY

SMALL = {
    "steps": 500_000,
    "threads": 1,
    "network.width": 32,
    "network.critic_width": 32,
    "ppo.hands": 256,
    "ppo.minibatch": 512,
    "log.evaluations": 0,
}


def torch_outputs(network, sources):
    trumps = sources[:, observation_fields()["trump"]].argmax(axis=1)
    suits = sources[np.arange(len(sources))[:, None, None], network.inputs.suits[trumps]]
    parts = suits, sources[:, network.inputs.table]
    return network(*(torch.tensor(part, dtype=torch.float32) for part in parts)), trumps


@pytest.fixture(scope="module", params=[2, pytest.param(4, marks=pytest.mark.full)])
def learner(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    train(f"quick-{request.param}p", folder / "run", settings=SMALL)
    agent = load(export(folder / "run", folder / "cpu.safetensors"))
    return agent, Rules(players=request.param), Checkpoint.read(folder / "run")


def test_a_small_run_learns(learner):
    agent, rules, _ = learner
    assert (
        evaluate(agent, "random", rules, 1000, seed=5).win_rate > {2: 0.9, 4: 0.75}[rules.players]
    )


def test_the_chance_of_winning_predicts_better_than_a_constant(learner):
    agent, rules, _ = learner
    batch, guesses = Batch(rules, 400, seed=6, autoreset=False), []
    step = batch.observe()
    for turn in range(200):
        if step.done.all():
            break
        rows, actions = np.flatnonzero(~step.done), np.zeros(400, int)
        views = batch.views(rows)
        if turn % 5 == 0:
            guesses += [
                (row, view.seat, agent.win_chance(view))
                for row, view in zip(rows, views, strict=True)
            ]
        actions[rows] = agent.act_batch(views, rows)
        step = batch.step(actions)
    won = np.array([batch.game(row).winner == seat % 2 for row, seat, _ in guesses])
    chances = np.array([chance for *_, chance in guesses])
    assert np.mean((chances - won) ** 2) < 0.85 * won.var()


def test_the_exported_file_chooses_like_the_torch_network(learner):
    agent, rules, run = learner
    actor = ActorCritic(run.recipe).actor
    actor.load_state_dict(
        {name: torch.tensor(each) for name, each in run.part("model.actor.").items()}
    )
    batch = Batch(Rules(players=rules.players, auto_declare=True), 128, seed=7)
    rows = np.arange(128)
    for _ in range(80):
        step, views = batch.step(batch.random_actions()), batch.views()
        outputs, trumps = torch_outputs(actor, step.observation)
        logits = np.empty((128, 56))
        np.put_along_axis(logits, OUTPUT_ACTIONS[trumps], outputs[:, :-1].detach().numpy(), axis=1)
        logits[step.action_mask == 0] = -np.inf
        # The same choice, unless two are equal up to rounding.
        chosen = logits[rows, agent.act_batch(views, rows)]
        assert chosen == pytest.approx(logits.max(axis=1), abs=1e-5)
        assert agent.win_chance(views[0]) == pytest.approx(
            outputs[0, -1].sigmoid().item(), abs=1e-5
        )


@pytest.mark.parametrize("role", ["actor", "critic"])
@pytest.mark.parametrize(("width", "blocks", "size"), [(16, 1, 1), (48, 3, 53), (32, 2, 1700)])
def test_the_compiled_gradients_are_autograds(role, width, blocks, size):
    sizes = {"width": width, "blocks": blocks, "critic_width": width, "critic_blocks": blocks}
    recipe = Recipe.from_settings(TINY | {f"network.{name}": sizes[name] for name in sizes})
    network, generator = getattr(ActorCritic(recipe), role), torch.Generator().manual_seed(0)
    for weight in network.parameters():
        weight.data += 0.1 * torch.randn(weight.shape, generator=generator)
    sources = (np.random.default_rng(0).random((size, 1400)) < 0.1).astype(np.int8)
    expected, trumps = torch_outputs(network, sources)
    positions = network.inputs.positions()
    inputs = np.empty((size, -(-positions.shape[1] // 64)), np.int64)
    for row in range(size):
        pack_inputs(sources[row], positions[trumps[row]], inputs[row])
    targets = torch.randn(expected.shape, generator=generator)

    def loss(outputs, rows):
        return (outputs - targets[rows]).square().sum()

    rows = np.arange(size)
    wanted = torch.autograd.grad(loss(expected, rows), list(network.parameters()))
    for passes in (Passes(network), DevicePasses(network, torch.device("cpu"))):
        assert passes.outputs(inputs) == pytest.approx(expected.detach().numpy(), abs=1e-4)
        gradients = passes.gradients(inputs, rows[::-1].copy(), loss)
        for found, right in zip(gradients, wanted, strict=True):
            assert (found - right).norm() <= 1e-3 * right.norm()


def test_returns_change_sign_with_the_side_and_stop_at_a_hands_end():
    def column(*values):
        return np.array(values, np.float32)[:, None]

    rewards, signs = column(0, 0, 1, 0), column(1, 1, -1, -1, 1)
    values, done = column(0.1, 0.2, -0.4, 0.9, 0.5), rewards == 1
    assert lambda_returns(rewards, values, signs, done, 1.0)[:, 0] == pytest.approx(
        [1, 1, -1, -0.5]
    )
    assert lambda_returns(rewards, values, signs, done, 0.0)[:, 0] == pytest.approx(
        [0.2, 0.4, -1, -0.5]
    )


def test_the_first_ratio_is_1_and_shaping_never_reaches_the_chance_of_winning():
    def played(shaping):
        ppo = PPO(Recipe.from_settings(TINY | {"ppo.turns": 100}), 1, Peers())
        ppo.model.actor.suit_out.data *= 100
        return ppo, ppo.workers[0].collect(ppo.recipe.ppo, shaping, 0)

    (ppo, plain), (_, shaped) = played(0), played(5)
    figures = ppo.gradients(ppo.workers[0], plain, np.arange(1600)[::-3], 0.0).figures
    assert (figures["policy/kl"], figures["policy/clip_fraction"]) == pytest.approx(
        (0, 0), abs=1e-6
    )
    assert not np.allclose(plain.advantages, shaped.advantages)
    assert np.array_equal(plain.win_targets, shaped.win_targets)
    assert set(plain.win_targets[:160]) == {0, 1}


def test_thinning_keeps_the_surprises_and_leaves_every_mean_as_it_was():
    rng = np.random.default_rng(0)
    advantages, chances = rng.standard_normal(200_000, np.float32), rng.random(200_000, np.float32)
    weights = thinned_weights(advantages, np.log(chances + 1e-9), 0.4, 1)
    assert (weights > 0).mean() == pytest.approx(0.4, abs=0.02)
    assert (weights[chances < 0.2] > 0).mean() > 2 * (weights[chances > 0.8] > 0).mean()
    for values in (chances, np.abs(advantages), chances > 0.9):
        assert (weights * values).mean() == pytest.approx(values.mean(), rel=0.04)


def test_muon_levels_the_singular_values():
    matrices = torch.randn(3, 16, 16, generator=torch.Generator().manual_seed(0))
    singular = torch.linalg.svdvals(orthogonalise(matrices + 6 * torch.eye(16)))
    assert 0.6 < singular.min() < singular.max() < 1.25
