import csv
from itertools import combinations

import numpy as np
import pytest

from guinote_agents import evaluate, ladder
from guinote_agents.arena import ratings
from guinote_env import GuinoteError, Rules
from tests.agents import mine


def test_ratings_are_recovered_and_their_intervals_cover_them():
    true, pairs = np.array([0.0, 150.0, -80.0]), list(combinations(range(3), 2))
    chances = np.array([1 / (1 + 10 ** ((true[b] - true[a]) / 400)) for a, b in pairs])
    assert ratings.fit(pairs, chances * 1e9, 10**9) == pytest.approx(true, abs=1e-3)
    wins = np.random.default_rng(0).binomial(2, chances[:, None], (3, 2000)).astype(float)
    low, high = ratings.intervals(pairs, wins, 0).T
    assert ((low <= true) & (true <= high)).all()
    assert 12 < (high - low)[1] < 24


@pytest.mark.full
def test_a_distant_rating_is_covered_after_few_deals(monkeypatch):
    monkeypatch.setattr(ratings, "_RESAMPLES", 100)
    true, pairs = np.array([0.0, -500.0, 70.0, 200.0]), list(combinations(range(4), 2))
    chances = np.array([1 / (1 + 10 ** ((true[b] - true[a]) / 400)) for a, b in pairs])
    ladders = np.random.default_rng(0).binomial(2, chances[:, None], (50, 6, 100)).astype(float)
    low, high = np.array([ratings.intervals(pairs, wins, 0)[1] for wins in ladders]).T
    assert ((low <= true[1]) & (true[1] <= high)).mean() >= 0.9


def test_a_clean_sweep_has_a_finite_rating_and_no_certainty():
    low, high = ratings.intervals([(1, 0)], np.full((1, 1), 2.0), 0)[1]
    assert low < 0 < high
    assert ratings.fit([(1, 0)], np.array([200.0]), 200)[1] == pytest.approx(1041, abs=1)


def test_a_ladder_orders_its_agents_and_agrees_with_evaluate(tmp_path):
    rules, first = Rules(players=2), mine.FirstInBulk()
    first.name = "=1+1"
    result = ladder(["random", "heuristic", first], rules, 200, 3, checkpoint=tmp_path / "kept")
    assert result.standings[0].agent == "heuristic-v1"
    assert {each.agent: each.rating for each in result.standings}["random-v1"] == 0
    assert all(0 < each.ms_mean <= 100 * each.ms_p99 for each in result.standings)
    direct = evaluate("heuristic", "random", rules, 200, 3)
    assert result.to_dict()["pairings"][0] == direct.to_dict()
    assert len(list((tmp_path / "kept").iterdir())) == 3

    result.write_csv(tmp_path / "ladder.csv")
    rows = {row["agent"]: row for row in csv.DictReader((tmp_path / "ladder.csv").open())}
    assert rows.keys() == {"heuristic-v1", "random-v1", "'=1+1"}
    assert float(rows["random-v1"]["against heuristic-v1"]) == 1 - direct.win_rate
    result.write_plot(tmp_path / "ladder.SVG")
    assert "heuristic-v1" in (tmp_path / "ladder.SVG").read_text()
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
