import csv
import json
import statistics
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from guinote_agents import evaluate
from guinote_agents.arena.intervals import mean_interval
from guinote_env import GuinoteError, Rules
from guinote_train import Sweep, plot_curves, read_curves, sweep, train
from guinote_train.experiments import sweeping
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.divergence import divergence
from guinote_train.runs.recipe_file import read_grid
from tests.cli.running import flags, guinote
from tests.support import TINY, same


def test_a_sweep_gives_what_its_runs_would_give_alone(tmp_path):
    options = "--grid=ppo.lr=1e-3,0.05", "--seeds=2", "--deals=40", "--against=random", "--json"
    done = guinote("sweep", "quick-2p", "--out", tmp_path / "s", *options, *flags(TINY))
    assert done.returncode == 0, done.stderr
    point, run = json.loads(done.stdout)["points"][1], tmp_path / "s" / "ppo.lr=0.05,seed=1"
    train("quick-2p", tmp_path / "alone", settings=TINY | {"ppo.lr": 0.05, "seed": 1})
    assert same(Checkpoint.read(run).arrays, Checkpoint.read(tmp_path / "alone").arrays)
    rates = [each["win_rate"] for each in point["evaluations"].values()]
    assert rates[1] == evaluate(run / "policy.safetensors", "random", Rules(players=2), 40).win_rate
    rows = list(csv.DictReader((tmp_path / "s" / "sweep.csv").read_text().splitlines()))
    assert (rows[1]["ppo.lr"], float(rows[1]["win_rate"])) == ("0.05", statistics.fmean(rates))
    assert (tmp_path / "s" / "sweep.png").read_bytes().startswith(b"\x89PNG")

    arguments = "quick-2p", tmp_path / "s", {"ppo.lr": [0.05]}, 2
    with pytest.raises(GuinoteError, match="--resume"):
        sweep(*arguments, settings=TINY)
    again = sweep(*arguments, against="random", deals=40, settings=TINY, resume=True, workers=1)
    assert again.points[0].win_rates == rates
    assert f"{point['win_rate']:.1%}" in str(again)


@pytest.mark.parametrize(
    ("grid", "options", "words"),
    [
        ({"ppo.lr": [1e-3, -1]}, {}, "ppo.lr cannot be -1"),
        ({"ppo.lrr": [1]}, {}, "did you mean"),
        ({"ppo.lr": 1e-3}, {}, "a list of values"),
        ({"ppo.lr": [1e-3, 0.001]}, {}, "twice"),
        ({"seed": [1, 2]}, {}, "--seeds"),
        ({"steps": range(1, 10**9)}, {}, "up to 1,000 runs"),
        ({}, {"against": "heuristc"}, "did you mean"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(grid, options, words, tmp_path):
    with pytest.raises(GuinoteError, match=words):
        sweep("quick-2p", tmp_path / "s", grid, **options)
    assert not list(tmp_path.iterdir())


def test_a_grid_is_read_from_text():
    grid = read_grid(["PPO.lr = 1e-3, 2e-3", "mix.decks=[40],[40, 36]", "ppo.lr=1"])
    assert grid == {"ppo.lr": [1e-3, 2e-3, 1], "mix.decks": [[40], [40, 36]]}


@pytest.mark.parametrize(("size", "student"), [(2, 12.706), (3, 4.303), (5, 2.776), (11, 2.228)])
def test_intervals_over_few_seeds_are_students(size, student):
    values = np.arange(size) / 10
    margin = mean_interval(values)[1] - values.mean()
    assert margin == pytest.approx(student * values.std(ddof=1) / size**0.5, rel=0.005)


def test_curves_leave_out_what_a_killed_run_logged_after_its_checkpoint(tmp_path):
    def die(progress, _fraction):
        if progress.updates == 6:
            raise MemoryError

    with pytest.raises(MemoryError):
        train("quick-2p", tmp_path, settings=TINY, report=die)
    progress = train(None, tmp_path, resume=True, settings={"steps": 1024})
    curves = read_curves(tmp_path)
    assert curves.index.tolist() == [256, 512, 768, 1024]
    assert curves["win_rate/random"].dropna().tolist() == [progress.win_rates["random"]]
    figure = plot_curves(tmp_path, tmp_path, names=["loss/value"])
    assert figure.axes[0].lines[1].get_ydata().tolist() == curves["loss/value"].tolist()
    with pytest.raises(GuinoteError, match="did you mean 'policy/kl'"):
        plot_curves(tmp_path, names=["policy/kll"])


def test_a_sweeps_curves_are_each_settings_mean_in_a_band_over_its_seeds(tmp_path):
    settings = TINY | {"steps": 512, "log.opponents": ["heuristic+random"]}
    with ThreadPoolExecutor(1) as executor:
        how = {"deals": 1, "settings": settings, "executor": executor}
        sweep("quick-4p", tmp_path, {"ppo.lr": [0.01, 0.02]}, 2, **how)
    assert plot_curves(tmp_path).axes[0].get_title() == "win_rate/heuristic+random"
    figure = plot_curves(tmp_path, names=["loss/value"])
    assert [each.get_text() for each in figure.legends[0].texts] == ["ppo.lr=0.01", "ppo.lr=0.02"]
    first, second = (read_curves(run)["loss/value"] for run in tmp_path.glob("ppo.lr=0.02,*"))
    line, band = figure.axes[0].lines[1], figure.axes[0].collections[1]
    assert line.get_ydata().tolist() == ((first + second) / 2).tolist()
    assert set(band.get_paths()[0].vertices[:, 1]) == {*first, *second}


def test_a_sweep_goes_on_past_a_run_that_diverges(tmp_path, monkeypatch):
    def touchy(recipe, folder, settings, **how):
        if settings["ppo.lr"] == 1 or (settings["ppo.lr"], settings["seed"]) == (0.1, 0):
            raise divergence("loss/value is NaN")
        return train(recipe, folder, settings=settings, **how)

    monkeypatch.setattr(sweeping, "train", touchy)
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(1) as executor:
        how = {"deals": 4, "settings": TINY | {"steps": 256}, "executor": executor}
        result = sweep("quick-2p", "s", {"ppo.lr": [1, 0.1]}, 2, **how)
    lost, half = result.points
    assert (lost.win_rate, list(lost.diverged), list(half.diverged)) == (None, [0, 1], [0])
    assert half.win_rate == half.evaluations[1].win_rate
    rows = list(csv.DictReader((tmp_path / "s" / "sweep.csv").read_text().splitlines()))
    assert [(row["win_rate"], row["seed 0"], row["seed 1"]) for row in rows] == [
        ("", "diverged", "diverged"),
        (str(half.win_rate), "diverged", str(half.win_rate)),
    ]
    assert f"diverged {half.win_rate:.1%}" in str(result)
    assert "Every run diverged" in str(Sweep((lost,)))
    assert str(tmp_path) not in json.dumps(result.to_dict())
