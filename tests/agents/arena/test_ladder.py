import csv
from itertools import combinations

import numpy as np
import pytest

from guinote_agents import evaluate, ladder
from guinote_agents.arena import ratings
from guinote_agents.arena.timing import summarise
from guinote_env import GuinoteError, Rules
from tests.agents import mine


def test_ratings_are_recovered_and_their_intervals_cover_them():
    true, pairs = np.array([0.0, 150.0, -80.0]), list(combinations(range(3), 2))
    chances = np.array([1 / (1 + 10 ** ((true[b] - true[a]) / 400)) for a, b in pairs])
    assert ratings.fit(pairs, chances * 1e9, 10**9) == pytest.approx(true, abs=1e-3)
    wins = np.random.default_rng(0).binomial(2, chances[:, None], (3, 2000)).astype(float)
    low, high = ratings.intervals(pairs, wins).T
    assert ((low <= true) & (true <= high)).all()
    assert 12 < (high - low)[1] < 24


@pytest.mark.parametrize(
    ("true", "deals"), [([0, -500, 70, 200], 100), ([0, -700], 24), ([0, 150, -80], 500)]
)
def test_a_rating_is_covered_95_times_in_100(true, deals):
    pairs = list(combinations(range(len(true)), 2))
    chances = np.array([[1 / (1 + 10 ** ((true[b] - true[a]) / 400))] for a, b in pairs])
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        shared_luck = rng.random((2, 1, deals))  # all pairs play the same deals
        luck = np.where(rng.random(deals) < 0.5, shared_luck, rng.random((2, len(pairs), deals)))
        low, high = ratings.intervals(pairs, (luck < chances).sum(axis=0).astype(float)).T
        covered.append(((low <= true) & (true <= high))[1:])
    assert 0.93 < np.mean(covered) < (0.975 if deals == 500 else 1)


def test_an_interval_does_not_depend_on_the_agents_place():
    pairs = [(later, earlier) for earlier, later in combinations(range(4), 2)]
    widths = np.diff(ratings.intervals(pairs, np.ones((6, 50)))).ravel()
    assert widths[0] == 0 < widths[1]
    assert widths[2:] == pytest.approx(widths[1])


def test_a_clean_sweep_has_a_finite_rating_and_no_certainty():
    low, high = ratings.intervals([(1, 0)], np.full((1, 1), 2.0))[1]
    assert low < 0 < high
    assert ratings.fit([(1, 0)], np.array([200.0]), 200)[1] == pytest.approx(1041, abs=1)


def test_a_ladder_orders_its_agents_and_agrees_with_evaluate(tmp_path):
    rules, first = Rules(players=2), mine.FirstInBulk()
    first.name = "=1+1"
    result = ladder(["random", "heuristic", first], rules, 200, 3, checkpoint=tmp_path / "kept")
    assert result.standings[0].agent == "heuristic-v1"
    assert {each.agent: each.rating for each in result.standings}["random-v1"] == 0
    assert str(result).count("by definition") == 1
    assert all(0 < each.ms_mean <= 100 * each.ms_p99 for each in result.standings)
    direct = evaluate("heuristic", "random", rules, 200, 3)
    assert result.to_dict()["pairings"][0] == direct.to_dict()
    assert len(list((tmp_path / "kept").iterdir())) == 3

    result.write_csv(tmp_path / "ladder.csv")
    rows = {row["agent"]: row for row in csv.DictReader((tmp_path / "ladder.csv").open())}
    assert rows.keys() == {"heuristic-v1", "random-v1", "'=1+1"}
    assert float(rows["random-v1"]["against heuristic-v1"]) == 1 - direct.win_rate
    result.write_plot(tmp_path / "ladder.SVG")
    assert "heuristic-v1" in (picture := (tmp_path / "ladder.SVG").read_text())
    assert f"<!-- {100 * direct.win_rate:.1f} -->" in picture  # a cell of the cross-play matrix
    with pytest.raises(GuinoteError, match=r"end its name in \.csv"):
        result.write_csv(tmp_path / "cpu.safetensors")
    with pytest.raises(GuinoteError, match=r"end its name in \.png"):
        result.write_plot(tmp_path / "ladder.doc")


@pytest.mark.parametrize(
    ("entrants", "words"),
    [(["random"], "2 to 64 agents"), (["random", "random-v1"], "random-v1 is entered twice")],
)
def test_a_ladder_needs_two_different_agents(entrants, words):
    with pytest.raises(GuinoteError, match=words):
        ladder(entrants)


def test_times_are_summed_up_in_milliseconds():
    seconds = [0.001] * 98 + [0.101] * 2
    assert summarise(seconds) == pytest.approx({"ms_mean": 3, "ms_p99": 101})
