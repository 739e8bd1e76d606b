import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from guinote_agents import evaluate, load
from guinote_agents.arena.evaluation import Evaluation, Outcomes
from guinote_agents.arena.intervals import mean_interval, proportion_interval
from guinote_env import Game, GuinoteError, IllegalAction, Rules
from tests.agents import mine
from tests.support import SAMPLES

MINE = "tests.agents.mine"


@pytest.mark.parametrize("players", [2, 4])
def test_each_deal_is_played_twice_with_the_sides_swapped(players):
    rules, agents = Rules(players=players), [load("heuristic"), mine.First()]
    result, vueltas = evaluate(*agents, rules, deals=30, seed=2), 0
    for deal in result.per_deal():
        for side in (0, 1):
            game = Game(rules, deal["seed"], leader=deal["leader"])
            while game.to_move is not None:
                game.apply(agents[(game.to_move + side) % 2].act(game.view(game.to_move)))
            assert deal["won"][side] == (game.winner == side)
            assert deal["point_difference"][side] == game.points[side] - game.points[1 - side]
            vueltas += game.vuelta
    assert vueltas
    assert result.win_rate == np.mean([deal["won"] for deal in result.per_deal()])
    assert (result.deals, result.hands) == (30, 60)


def test_a_deal_depends_on_the_seed_and_its_number_alone():
    def seeds(a, deals, seed):
        return [deal["seed"] for deal in evaluate(a, "random", deals=deals, seed=seed).per_deal()]

    assert seeds("random", 10, 1) == seeds("heuristic", 3000, 1)[:10]
    assert not set(seeds("random", 100, 1)) & set(seeds("random", 100, 2))


@pytest.mark.parametrize("spec", ["random", f"{MINE}:Dice", f"heuristic+{MINE}:Dice"])
def test_the_result_is_the_same_with_any_workers(spec):
    def report(**how):
        return evaluate(spec, "random", deals=70, seed=3, matches=3, **how).to_dict(per_deal=True)

    with ThreadPoolExecutor(3) as executor:
        assert report(workers=1) == report(workers=2) == report(workers=5, executor=executor)


def test_a_users_spec_runs_in_other_processes():
    spec = f"{MINE}:Elsewhere:not_in={os.getpid()}"
    assert evaluate(spec, "random", deals=4, workers=2).agents == (spec, "random-v1")


def test_act_and_act_batch_are_judged_alike():
    plain, bulk = (
        evaluate(agent, "random", deals=50) for agent in (mine.First(), mine.FirstInBulk())
    )
    assert plain.per_deal() == bulk.per_deal()


def test_the_interval_is_over_deals_not_hands():
    mirror = evaluate("heuristic", "heuristic", deals=2000)
    assert (mirror.win_rate, mirror.point_difference) == (0.5, 0)
    assert 0 < mirror.ci95[1] - 0.5 < 0.002  # over hands it would be 0.015


@pytest.mark.parametrize("chances", [(0.2, 0.5, 0.3), (0.0, 0.08, 0.92), (0.02, 0.96, 0.02)])
@pytest.mark.parametrize("deals", [20, 1000])
def test_the_interval_covers_the_truth_95_times_in_100(chances, deals):
    samples = np.random.default_rng(0).choice([0, 0.5, 1], (2000, deals), p=chances)
    low, high = np.array([proportion_interval(sample) for sample in samples]).T
    truth = chances[1] / 2 + chances[2]
    assert 0.935 < np.mean((low <= truth) & (truth <= high)) <= (0.97 if deals == 1000 else 1)
    assert ((low <= samples.mean(axis=1)) & (samples.mean(axis=1) <= high)).all()


def test_tied_deals_leave_the_point_difference_unsure():
    low, high = evaluate("heuristic", "heuristic", deals=2).point_difference_ci95
    assert low < -10 < 10 < high


@pytest.mark.parametrize("tied", [0, 0.9])
@pytest.mark.parametrize("deals", [2, 20, 1000])
def test_the_point_difference_is_covered_95_times_in_100(tied, deals):
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        hands = Outcomes.empty(deals, matches=False)
        hands.margins[:] = rng.normal(20, 40, (deals, 2)).round() * (rng.random((deals, 1)) >= tied)
        low, high = Evaluation(("a", "b"), {}, None, 0, hands, None).point_difference_ci95
        covered.append(low <= 20 * (1 - tied) <= high)
    assert 0.935 < np.mean(covered) <= (0.97 if deals == 1000 else 1)


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_the_interval_over_a_sweeps_seeds_covers_the_truth_95_times_in_100(seeds):
    win_rates = np.random.default_rng(0).normal(0.6, 0.02, (3000, seeds))
    low, high = np.array([mean_interval(each) for each in win_rates]).T
    assert 0.94 < np.mean((low <= 0.6) & (high >= 0.6)) < 0.96
    assert mean_interval(np.full(seeds, 0.6)) is None


def test_an_edge_in_hands_grows_over_a_match():
    result = evaluate("heuristic", "random", deals=500, matches=200)
    assert result.matches == 400
    assert result.match_ci95[0] > result.ci95[1]


def test_the_report_has_what_it_takes_to_repeat_it(policy_path):
    report = evaluate(policy_path, "heuristic", Rules(open_cantes=True), 40, 9).to_dict()
    assert report["files"] == {
        str(policy_path): hashlib.sha256(policy_path.read_bytes()).hexdigest()
    }
    assert report["agents"] == (str(policy_path), "heuristic-v1")
    again = evaluate(*report["agents"], Rules(**report["rules"]), report["deals"], report["seed"])
    assert again.to_dict() == report


def test_bad_entrants_are_explained():
    with pytest.raises(IllegalAction, match=r"Cheat chose an illegal action: '13O'.*legal are"):
        evaluate(f"{MINE}:Cheat", "random", deals=4)
    with pytest.raises(GuinoteError, match="is a class: pass an instance"):
        evaluate(mine.First, "random")
    with pytest.raises(GuinoteError, match="need 4 players"):
        evaluate("random+heuristic", "random", Rules(players=2))
    with pytest.raises(GuinoteError, match="deals must be a whole number from 1"):
        evaluate("random", "random", deals=0)


def test_a_stopped_evaluation_goes_on_without_playing_a_deal_again(tmp_path):
    def run(deals, progress=None, **how):
        arguments = f"{MINE}:Dice", "random", Rules(), deals, 1
        return evaluate(*arguments, matches=2, workers=1, progress=progress, **how)

    def press_ctrl_c(_done):
        raise KeyboardInterrupt

    path, reports = tmp_path / "kept", []
    with pytest.raises(KeyboardInterrupt):
        run(20, press_ctrl_c, checkpoint=path)
    resumed = run(20, reports.append, checkpoint=path)
    assert resumed.to_dict(per_deal=True) == run(20).to_dict(per_deal=True)
    reports.clear()
    assert run(23, reports.append, checkpoint=path).per_deal() == run(23).per_deal()
    assert reports == [20, 3, 2]
    assert run(5, checkpoint=path).per_deal() == run(5).per_deal()


def test_a_checkpoint_of_other_work_is_refused_and_kept(tmp_path, policy_path):
    with pytest.raises(GuinoteError, match="is for 4 players"):
        evaluate(policy_path, "random", Rules(players=2), checkpoint=tmp_path / "kept")
    evaluate(mine.Dice(depth=1), "random", deals=2, checkpoint=tmp_path / "own")
    with pytest.raises(GuinoteError, match="Dice had other code, arguments or data"):
        evaluate(mine.Dice(depth=2), "random", deals=2, checkpoint=tmp_path / "own")
    evaluate("heuristic", "random", deals=2, checkpoint=tmp_path / "kept")
    with pytest.raises(GuinoteError, match="with seed 0, not 1"):
        evaluate("heuristic", "random", seed=1, checkpoint=tmp_path / "kept")
    with pytest.raises(GuinoteError, match="not a Guiñote evaluation file"):
        evaluate("heuristic", "random", checkpoint=policy_path)
    assert load(policy_path).metadata["players"] == 4


def test_the_frozen_checkpoint_of_format_1_goes_on(tmp_path):
    path, reports = shutil.copy(SAMPLES / "evaluation-v1.safetensors", tmp_path), []
    result = evaluate(
        "heuristic-v1", "random-v1", deals=12, checkpoint=path, progress=reports.append
    )
    assert reports[0] == 10
    assert result.per_deal() == evaluate("heuristic-v1", "random-v1", deals=12).per_deal()
