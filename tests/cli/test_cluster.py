"""The commands on a real Ray cluster of two nodes."""

import json
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from benchmarks.local_cluster import local_cluster
from guinote_agents import evaluate, ladder
from guinote_agents.policy.runs import is_run
from guinote_env import Rules, read_records
from guinote_train import read_curves, train
from guinote_train.runs.checkpoint import Checkpoint
from tests.cli.running import command, flags
from tests.support import ROOT, SAMPLES, TINY, same


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as running:
        yield running


def start(cluster, *arguments, address=None, without=(), folder="tests/agents"):
    line = command(*arguments, "--ray", address or cluster.address, without=without)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*cluster.inside, *line], cwd=ROOT / folder, text=True, **pipes)


def output_of(process, status=0):
    try:
        printed, errors = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == status, errors
    return errors if status else printed


def wait_until(condition, process):
    while not (found := condition()):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)
    return found


def workers(cluster, title):
    found = []
    for each in psutil.Process(cluster.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [each] if " ".join(each.cmdline()).startswith(title) else []
    return found


def test_an_evaluation_survives_a_workers_death_with_every_deal_once(cluster, tmp_path):
    policy, record = SAMPLES / "policy-v1.safetensors", tmp_path / "games.jsonl"
    options = "--players=2", "--deals=40", "--json", "--per-deal", f"--record={record}"
    dying = f"mine:DiesOnce:note={tmp_path}/died"
    process = start(cluster, "eval", dying, policy, *options, without=["torch"])
    expected = evaluate("tests.agents.mine:First", policy, Rules(players=2), 40, workers=1)
    assert json.loads(output_of(process))["per_deal"] == expected.per_deal()
    assert (tmp_path / "died").exists()
    assert [each.notes["deal"] for each in read_records(record)] == sorted([*range(40)] * 2)


def test_training_survives_a_workers_death_and_equals_a_run_in_threads(cluster, tmp_path, scale):
    steps = 2560 if scale == 1 else 20_480
    settings = TINY | {"steps": steps, "log.checkpoint_seconds": 0.2, "log.evaluations": 2}
    settings |= {"mix.opponents": "past", "mix.opponent_share": 0.25}
    run = tmp_path / "run"
    process = start(cluster, "train", "quick-4p", "--out", run, *flags(settings))
    wait_until(lambda: is_run(run) and Checkpoint.read(run).progress.updates, process)
    group = workers(cluster, "ray::RayTrainWorker")
    assert len({each.ppid() for each in group}) == 2  # one on each node
    group[-1].kill()
    assert Checkpoint.read(run).progress.steps < steps
    assert f"{steps:,} steps" in output_of(process)
    train("quick-4p", tmp_path / "whole", settings=settings)
    assert same(Checkpoint.read(run).arrays, Checkpoint.read(tmp_path / "whole").arrays)
    assert read_curves(run).index.tolist() == read_curves(tmp_path / "whole").index.tolist()


@pytest.mark.full
def test_a_sweep_is_the_same_as_at_home(cluster, tmp_path):
    options = "--seeds=2", "--deals=20", "--against=random", "--json", *flags(TINY)
    process = start(cluster, "sweep", "quick-2p", "--out", tmp_path / "a", *options)
    (found,) = json.loads(output_of(process))["points"]
    train("quick-2p", tmp_path / "b", settings=TINY | {"seed": 1})
    assert same(
        Checkpoint.read(tmp_path / "a/seed=1").arrays, Checkpoint.read(tmp_path / "b").arrays
    )
    again = evaluate(tmp_path / "a/seed=1/policy.safetensors", "random", Rules(players=2), 20)
    assert found["evaluations"]["1"]["point_difference"] == again.point_difference


@pytest.mark.full
def test_a_users_networks_train_as_they_do_in_threads(cluster, tmp_path, monkeypatch):
    settings = TINY | {"network.actor": "nets:Everything", "network.critic": "nets:Critic"}
    arguments = "train", "quick-2p", "--out", tmp_path / "a", *flags(settings)
    output_of(start(cluster, *arguments, folder="tests/train"))
    monkeypatch.syspath_prepend(ROOT / "tests/train")
    train("quick-2p", tmp_path / "b", settings=settings)
    assert same(*(Checkpoint.read(tmp_path / name).part("model.") for name in "ab"))


@pytest.mark.full
def test_a_module_object_trains(cluster, tmp_path):
    program = (
        "import guinote_train, nets; net = nets.Linear(); before = net.bias.sum().item();"
        f"guinote_train.train('quick-2p', '{tmp_path}', settings={TINY}, actor=net,"
        f" ray='{cluster.address}'); assert net.bias.sum().item() != before"
    )
    line = [*cluster.inside, sys.executable, "-c", program]
    subprocess.run(line, cwd=ROOT / "tests/train", check=True, timeout=400)


@pytest.mark.full
def test_a_ladder_is_the_same_as_at_home(cluster):
    agents = "random", "heuristic", "pimc:worlds=2"
    process = start(cluster, "ladder", *agents, "--deals=12", "--timed-moves=2", "--json")
    expected = ladder(agents, deals=12, timed_moves=2).to_dict()["pairings"]
    assert json.loads(output_of(process))["pairings"] == json.loads(json.dumps(expected))


@pytest.mark.full
def test_ctrl_c_saves_a_run_that_one_machine_then_finishes(cluster, tmp_path):
    settings = TINY | {"steps": 10**9, "log.checkpoint_seconds": 0.2}
    process = start(cluster, "train", "quick-2p", "--out", tmp_path, *flags(settings))
    wait_until(lambda: is_run(tmp_path) and Checkpoint.read(tmp_path).progress.updates, process)
    process.send_signal(signal.SIGINT)
    assert f"--resume --ray {cluster.address}" in output_of(process, 130)
    steps = Checkpoint.read(tmp_path).progress.steps + 256
    assert train(None, tmp_path, resume=True, settings={"steps": steps}).steps == steps


@pytest.mark.full
def test_bad_input_on_one_node_ends_the_run(cluster, tmp_path):
    settings = TINY | {"mix.opponents": "mine:FussyWorker", "mix.opponent_share": 0.5}
    process = start(cluster, "train", "quick-2p", "--out", tmp_path, *flags(settings))
    assert "not on this node" in output_of(process, 1)


@pytest.mark.parametrize(
    ("arguments", "address", "words"),
    [
        ("eval random random", "127.0.0.1:9", "no Ray cluster answers"),
        pytest.param("eval random random", "ray://x", "HOST:PORT", marks=pytest.mark.full),
        pytest.param("eval mine:Cheat random", None, "illegal action", marks=pytest.mark.full),
        pytest.param("train quick-2p --out x --workers 3", None, "has 2", marks=pytest.mark.full),
    ],
)
def test_bad_input_gets_one_line(cluster, arguments, address, words):
    errors = output_of(start(cluster, *arguments.split(), address=address), 1)
    assert (words in errors, errors.count("\n")) == (True, 1), errors
