import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

from guinote_agents import evaluate, load
from guinote_env import Batch, Game, GuinoteError, Rules
from guinote_train import export, train
from guinote_train.networks.suit import SuitActor
from guinote_train.runs.checkpoint import Checkpoint

SMALL = {
    "steps": 500_000,
    "threads": 1,
    "network.width": 32,
    "network.critic_width": 32,
    "ppo.hands": 256,
    "ppo.minibatch": 512,
    "log.evaluations": 0,
}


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
    actor = SuitActor(rules.players, 32, 2)
    actor.load_state_dict(
        {name: torch.tensor(each) for name, each in run.part("model.actor.").items()}
    )
    batch = Batch(Rules(players=rules.players, auto_declare=True), 128, seed=7)
    rows = np.arange(128)
    for _ in range(80):
        step, views = batch.step(batch.random_actions()), batch.views()
        outputs = actor(torch.tensor(step.observation).float())
        logits = outputs["logits"].detach().numpy()
        logits[step.action_mask == 0] = -np.inf
        # The same choice, unless two are equal up to rounding.
        chosen = logits[rows, agent.act_batch(views, rows)]
        assert chosen == pytest.approx(logits.max(axis=1), abs=1e-5)
        assert agent.win_chance(views[0]) == pytest.approx(
            outputs["win_logit"][0].sigmoid().item(), abs=1e-5
        )


def test_the_belief_is_what_the_loss_fits_and_knows_more_than_the_count_of_cards(learner):
    agent, rules, run = learner
    actor = SuitActor(rules.players, 32, 2)
    actor.load_state_dict(
        {name: torch.tensor(each) for name, each in run.part("model.actor.").items()}
    )
    batch, learnt, counted = Batch(rules, 64, seed=8, state=True), [], []
    for turn in range(60):
        step = batch.step(agent.act_batch(batch.views(), np.arange(64)))
        losses = actor.loss(
            actor(torch.tensor(step.observation).float()), torch.tensor(step.state).float()
        )
        for row in range(turn % 4, 64, 4):
            game = batch.game(row)
            view, surprise = game.view(game.to_move), 0
            seats = {card: seat for seat in range(rules.players) for card in game.view(seat).hand}
            belief = agent.belief(view)
            places = Counter(map(seats.get, belief))
            for card, chances in belief.items():
                surprise -= math.log(chances.get(seats.get(card), 1 - sum(chances.values())))
                counted.append(-math.log(places[seats.get(card)] / len(belief)))
            assert losses["belief"][row].item() == pytest.approx(0.003 * surprise, abs=1e-5)
            learnt.append(surprise)
    assert sum(learnt) < sum(counted)


def test_float16_halves_the_file_and_hardly_changes_the_play(learner, tmp_path):
    agent, rules, _ = learner
    half = export(agent.name, tmp_path / "half.safetensors", float16=True)
    assert half.stat().st_size < 0.52 * Path(agent.name).stat().st_size
    view = Game(rules, 0).view(0)
    assert load(half).probabilities(view) == pytest.approx(agent.probabilities(view), abs=0.01)
    with pytest.raises(GuinoteError, match="drop --float16"):
        export(agent.name, tmp_path / "half.onnx", float16=True)
