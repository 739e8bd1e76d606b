import math

import numpy as np
import pytest

from guinote_agents import evaluate
from guinote_agents.arena.sequential import Sprt
from guinote_env import GuinoteError, Rules

PAIRING = "heuristic", "policy:level=3", Rules(players=2)


@pytest.mark.parametrize("counts", [(5, 9, 7), (0, 4, 3), (3, 0, 0), (0, 6, 0), (2, 0, 5)])
@pytest.mark.parametrize("rates", [(0.5, 0.51), (0.4, 0.45), (0.6, 0.65)])
def test_the_ratio_is_of_the_likeliest_distributions(counts, rates):
    def likeliest(rate):
        both = np.linspace(max(0, 2 * rate - 1), rate, 10_001)
        chances = np.stack([both + 1 - 2 * rate, 2 * (rate - both), both], axis=1)
        return math.log((chances ** np.array(counts)).prod(axis=1).max())

    test = Sprt(*rates).after(np.repeat([0, 1, 2], counts))
    assert test.llr == pytest.approx(likeliest(rates[1]) - likeliest(rates[0]), abs=1e-5)


@pytest.mark.parametrize(
    ("h1", "split", "trials"),
    [
        (0.55, 0.65, 1000),
        pytest.param(0.51, 0.65, 2000, marks=pytest.mark.full),
        pytest.param(0.51, 0.9, 2000, marks=pytest.mark.full),
    ],
)
def test_both_errors_come_5_times_in_100(h1, split, trials):
    """`split` is the share of deals in which each agent wins one hand."""
    rng = np.random.default_rng(0)
    for rate, wrong in ((0.5, "H1"), (h1, "H0")):
        errors, chances = 0, [1 - rate - split / 2, split, rate - split / 2]
        for _ in range(trials):
            test = Sprt(0.5, h1)
            while not test.decision:
                test = test.after(rng.choice(3, 512, p=chances))
            errors += test.decision == wrong
        assert abs(errors / trials - 0.05) < 2.5 * math.sqrt(0.05 * 0.95 / trials)


def test_it_stops_at_the_same_deal_however_it_is_played(tmp_path):
    def played(deals=5000, **how):
        return evaluate(*PAIRING, deals, sprt=(50, 60), **how)

    result = played(workers=1, record=tmp_path / "games.jsonl")
    assert result.sprt.decision
    assert result.per_deal() == evaluate(*PAIRING, result.deals).per_deal()
    assert len((tmp_path / "games.jsonl").read_text().splitlines()) == 2 * result.deals
    assert played(result.deals - 1, checkpoint=tmp_path / "kept").sprt.decision is None
    evaluate(*PAIRING, 2 * result.deals, checkpoint=tmp_path / "more")
    for how in ({"workers": 3}, *({"checkpoint": tmp_path / each} for each in ("kept", "more"))):
        assert played(2 * result.deals, **how).to_dict() == result.to_dict()
    assert result.to_dict()["ci95"] is result.to_dict()["point_difference_ci95"] is None


def test_an_agent_is_soon_found_no_better_than_itself():
    result = evaluate("heuristic", "heuristic", sprt=(0.5, 0.51))
    assert (result.to_dict()["sprt"]["decision"], result.deals) == ("H0", 146)


@pytest.mark.parametrize("rates", [(51, 50), (50, 50), (0, 5), (50, 100), (0.5, 51), "50,51", [50]])
def test_rates_that_make_no_test_are_refused(rates):
    with pytest.raises(GuinoteError, match="two win rates"):
        evaluate("random", "random", sprt=rates)
