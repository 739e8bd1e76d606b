import inspect
import json
import os
import signal
import subprocess
import time
from dataclasses import asdict

import pytest

from guinote_agents import evaluate
from guinote_cli.options import with_rules
from guinote_env import Rules
from guinote_train import train
from guinote_train.runs.checkpoint import Checkpoint
from tests.cli.running import command, flags, guinote
from tests.support import SAMPLES, TINY, same


def test_the_rule_flags_are_the_options_of_rules():
    parameters = inspect.signature(with_rules(lambda rules: None)).parameters
    assert {name: each.default for name, each in parameters.items()} == asdict(Rules())


def test_ladder_prints_json_and_writes_its_files(tmp_path):
    outputs = ["--csv", tmp_path / "l.csv", "--plot", tmp_path / "l.png"]
    done = guinote(
        "ladder", "random", "mine:Chatty", "--deals=4", "--players=2", "--json", *outputs
    )
    assert {each["agent"] for each in json.loads(done.stdout)["standings"]} == {
        "random-v1",
        "mine:Chatty",
    }
    assert (tmp_path / "l.csv").read_text().startswith("agent,rating")
    assert (tmp_path / "l.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.full
def test_exploit_reports_what_its_exported_response_wins(tmp_path):
    done = guinote(
        *("exploit", "heuristic", "--out", tmp_path, "--deck=36", "--deals=30", "--json"),
        *("--search-deals=0", *flags(TINY)),
    )
    trial, response = (
        json.loads(done.stdout)["trials"]["response"],
        tmp_path / "response.safetensors",
    )
    again = evaluate(response, "heuristic", Rules(deck=36), trial["deals"], trial["seed"])
    assert trial["point_difference"] == again.point_difference


@pytest.mark.full
def test_exploit_is_exact_in_the_small_game_and_needs_no_torch():
    arguments = "exploit", "mine:FirstInBulk", "--players=2", "--json"
    report = json.loads(guinote(*arguments, "--deck=8", without=["torch"]).stdout)
    assert (report["exact"], round(report["win_rate"], 8)) == (True, 0.82857143)
    assert "--out" in guinote(*arguments).stderr


@pytest.mark.full
def test_a_sequential_test_prints_its_decision_and_no_interval():
    text = guinote("eval", "heuristic", "random", "--sprt", "50%, 55%").stdout
    assert "H1, 55% rather than 50%" in text
    assert "95%" not in text


def test_train_export_eval(tmp_path):
    assert "100%" in guinote("train", "quick-2p", "--out", "run", *flags(TINY), cwd=tmp_path).stderr
    assert (
        "Wrote" in guinote("export", "run", "--out", "cpu", cwd=tmp_path, without=["torch"]).stdout
    )
    text = guinote(
        "eval", "cpu", "random", "--players", 2, "--deals", 50, "--matches", 2, cwd=tmp_path
    )
    result = evaluate(tmp_path / "cpu", "random", Rules(players=2), 50)
    low, high = result.ci95
    assert f"{result.win_rate:.1%}  (95% interval {low:.1%} to {high:.1%})" in text.stdout
    assert "matches won" in text.stdout


def test_json_is_one_object_whatever_a_users_agent_prints():
    done = guinote(
        "eval", "mine:Chatty", "heuristic", "--deals", 6, "--open-cantes", "--json", "--per-deal"
    )
    report = json.loads(done.stdout)
    expected = evaluate(
        "tests.agents.mine:First", "heuristic", Rules(open_cantes=True), 6, workers=1
    )
    assert (report["win_rate"], report["ci95"]) == (expected.win_rate, list(expected.ci95))
    assert (report["hands"], report["per_deal"]) == (12, expected.per_deal())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("eval heuristc random", "did you mean 'heuristic'"),
        ("eval random random --players 3", "players must be one of 2, 4"),
        ("eval mine:Broken random --deals 2", "ZeroDivisionError"),
        (f"eval {SAMPLES}/policy-v1.safetensors random", "is for 2 players"),
        ("train quick-2p --out nowhere --set ppo.lrr=1", "did you mean 'ppo.lr'"),
        ("export nowhere --out cpu.safetensors", "there is no run in nowhere"),
    ],
)
def test_bad_input_gets_one_line_and_no_traceback(arguments, words):
    done = guinote(*arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert words in done.stderr


def test_without_torch_train_says_what_to_install(tmp_path):
    done = guinote("train", "quick-2p", "--out", tmp_path / "run", without=["torch"])
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "install the `train` extra" in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["eval", "--help"], ["train", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    done = guinote(*arguments, without=["numpy", "numba", "torch", "guinote_env"])
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "number", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.full)]
)
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, number, scale):
    settings, run = TINY | {"steps": 6000 * scale, "log.checkpoint_seconds": 0}, tmp_path / "run"
    with subprocess.Popen(command("train", "quick-4p", "--out", run, *flags(settings))) as process:
        while (
            not (run / "checkpoint.safetensors").exists()
            or Checkpoint.read(run).progress.updates < 3
        ):
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(process.pid, number)
    assert process.returncode == (-9 if number == signal.SIGKILL else 130)
    assert Checkpoint.read(run).progress.steps < settings["steps"]
    assert guinote("train", "quick-4p", "--out", run, "--resume").returncode == 0
    train("quick-4p", tmp_path / "whole", settings=settings)
    assert same(Checkpoint.read(run).arrays, Checkpoint.read(tmp_path / "whole").arrays)
