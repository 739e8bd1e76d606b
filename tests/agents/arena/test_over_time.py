import csv
from pathlib import Path

import pytest

from guinote_agents import evaluate, ladder, load
from guinote_agents.arena import learning_curves
from guinote_agents.policy.runs import Run
from guinote_env import GuinoteError, Rules
from tests.agents.networks import write_run

TWO = Rules(players=2)


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_run(tmp_path / "a")
    write_run(tmp_path / "_b$^$", kept=(0, 300), last=700, onnx=True)


def rate(*entrants, deals=50, **options):
    return ladder(entrants, deals=deals, over_time=True, timed_moves=5, **options)


def test_it_is_the_ladder_of_the_kept_actors_with_the_other_agent_at_0():
    result = rate("a", "heuristic")
    by_hand = ladder(["heuristic", "a@0", "a@0.5", "a"], TWO, 50, timed_moves=5)
    assert result.to_dict()["pairings"] == by_hand.to_dict()["pairings"]
    assert [(each.agent, each.rating, each.ci95) for each in result.standings] == [
        (each.agent, each.rating, each.ci95) for each in by_hand.standings
    ]
    origins = {"heuristic-v1": (None, None), "a@0": ("a", 0), "a@0.5": ("a", 520), "a": ("a", 1010)}
    standings = result.to_dict()["standings"]
    assert {each["agent"]: (each["run"], each["decisions"]) for each in standings} == origins
    result.write_csv("ladder.csv")
    with Path("ladder.csv").open() as file:
        decisions = {row["agent"]: row["decisions"] for row in csv.DictReader(file)}
    assert decisions == {"heuristic-v1": "", "a@0": "0", "a@0.5": "520", "a": "1010"}
    rows = [line.split()[:2] for line in str(result).splitlines()[3:]]
    assert rows == [["a@0", "0"], ["a@0.5", "520"], ["a", "1,010"], ["heuristic-v1", "0"]]


def test_runs_share_one_picture_of_their_ratings_and_intervals(tmp_path, monkeypatch):
    result, figures = rate("a", "random", Path("_b$^$")), []
    result.write_plot("rating.png")
    assert (tmp_path / "rating.png").read_bytes().startswith(b"\x89PNG")
    monkeypatch.setattr(learning_curves, "write_figure", lambda _, figure: figures.append(figure))
    result.write_plot("rating.png")
    (axes,), standings = figures[0].subfigs[0].axes, {each.agent: each for each in result.standings}
    assert [each.get_text() for each in axes.get_legend().get_texts()] == [
        "a",
        "_b$^$",
        "random-v1",
    ]
    curves = {"a@0": 0, "a@0.5": 520, "a": 1010}, {"_b$^$@0": 0, "_b$^$@0.3": 300, "_b$^$": 700}
    for curve, line, band in zip(curves, axes.lines[:2], axes.collections, strict=True):
        points = [(at, standings[name]) for name, at in curve.items()]
        assert line.get_xydata().tolist() == [[at, each.rating] for at, each in points]
        corners = set(map(tuple, band.get_paths()[0].vertices))
        assert corners == {(at, end) for at, each in points for end in each.ci95}


def test_a_run_alone_has_its_first_actor_at_0_and_keeps_its_option():
    (curve,) = rate("a:plays=sample").curves.values()
    assert [each.agent for _, each in curve] == [f"a{at}:plays=sample" for at in ("@0", "@0.5", "")]
    assert curve[0][1].rating == 0 != curve[-1][1].rating


def test_a_built_in_name_hides_a_run_of_that_name(tmp_path):
    write_run(tmp_path / "random")
    assert list(rate("a", "random", deals=2).curves) == ["a"]


@pytest.mark.parametrize("budget", [{}, {"steps": None, "minutes": 2}, {"steps": 10**9}])
def test_each_actors_name_loads_that_actor(tmp_path, budget):
    kept = 0, 1, 290, 299, 300, 301, 999, 1000, 1005
    run = Run(write_run(tmp_path / "c", kept, **budget))
    names = [run.name_of(each) for each in run.snapshots()]
    assert [load(name).metadata["origin"]["steps"] for name in names] == [*kept, 1010]


def test_a_run_that_goes_on_is_one_agent_throughout_a_ladder(tmp_path):
    result = ladder(
        ["a", "random", "heuristic"],
        deals=2,
        timed_moves=5,
        progress=lambda _: write_run(tmp_path / "a", kept=(0,), last=300),
    )
    assert result.pairings[0].files == result.pairings[1].files != load("a").files()


def test_without_rules_a_run_plays_at_its_own_table(tmp_path):
    write_run(tmp_path / "c", **{"mix.decks": [48, 36]})
    assert evaluate("random", "a@0.5", deals=2).rules == TWO
    assert evaluate("c", "random", deals=2).rules == Rules(players=2, deck=36)
    with pytest.raises(GuinoteError, match="a is for 2 players"):
        evaluate("a", "random", Rules(), 2)


@pytest.mark.parametrize(
    ("entrants", "words"),
    [
        (["random", "a@0.5"], "needs a run"),
        (["bare", "random"], "kept no earlier actors"),
        (["a", "a"], "a@0 is entered twice"),
        (["a:plays=badly"], "plays must be one of"),
        (["a"] * 22, "66 agents.*fewer runs"),
    ],
)
def test_what_cannot_be_rated_over_time_is_explained(tmp_path, entrants, words):
    write_run(tmp_path / "bare", kept=())
    with pytest.raises(GuinoteError, match=words):
        rate(*entrants)
