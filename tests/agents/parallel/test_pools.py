import os
import signal
import subprocess
import threading
import time

import psutil
import pytest

from guinote_agents import evaluate, ladder
from guinote_agents.parallel.pools import in_order, process_pool
from guinote_agents.search import beliefs
from guinote_agents.search.kernels import ismcts_v1, pimc_v1
from guinote_env import GuinoteError, Rules
from guinote_env.support.threads import thread_count
from tests.agents import mine
from tests.cli.running import command, flags
from tests.support import ROOT, TINY

TWO = Rules(players=2)
KERNELS = {
    "pimc:worlds": (pimc_v1, "try_worlds"),
    "ismcts:iterations": (ismcts_v1, "grow_tree"),
    "expert:worlds": (beliefs, "belief_scores"),
}


def test_an_agent_that_cannot_be_pickled_is_told_the_fix():
    with pytest.raises(GuinoteError, match=r"Locked cannot be pickled.*__getstate__.*--workers 1"):
        evaluate("tests.agents.mine:Locked", "random", deals=4, workers=2)
    assert evaluate(mine.Locked(), "random", deals=4).deals == 4


@pytest.mark.full
def test_a_worker_that_dies_is_an_error():
    with pytest.raises(GuinoteError, match="a worker process died"):
        evaluate("tests.agents.mine:Vanishes", "random", deals=4, workers=2)


def test_the_default_number_of_workers_keeps_to_lokys_count(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 37)
    assert thread_count("workers", None) == 37


def assert_nothing_outlives(arguments, has_started, number):
    with subprocess.Popen(command(*arguments), cwd=ROOT / "tests" / "agents") as process:
        while not has_started():
            assert process.poll() is None
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
    assert process.returncode == (-9 if number == signal.SIGKILL else 130)

    def survivors():
        found = (each.info for each in psutil.process_iter(["pid", "status"]))
        living = {each["pid"] for each in found if each["status"] != psutil.STATUS_ZOMBIE}
        return [each for each in children if each.pid in living]

    deadline = time.monotonic() + 60
    while survivors() and time.monotonic() < deadline:
        time.sleep(0.05)
    left = survivors()
    for each in left:
        each.kill()
    assert len(children) >= 2
    assert not left


@pytest.mark.parametrize(
    "number", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.full)]
)
def test_workers_end_with_a_killed_evaluation(tmp_path, number):
    arguments = "eval", f"mine:Sleeps:folder={tmp_path}", "random", "--workers=2"
    assert_nothing_outlives(arguments, lambda: len(list(tmp_path.glob("*.pid"))) == 2, number)


@pytest.mark.full
def test_workers_end_with_a_killed_sweep(tmp_path):
    settings = flags(TINY | {"steps": 10**12, "threads": 1})
    arguments = "sweep", "quick-2p", "--out", tmp_path, "--seeds=2", "--workers=2", *settings
    assert_nothing_outlives(
        arguments, lambda: len(list(tmp_path.glob("*/.lock"))) == 2, signal.SIGKILL
    )


@pytest.fixture
def ctrl_c_interrupts():
    """A shell's background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_interrupts")
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("spec", KERNELS)
def test_ctrl_c_stops_a_search_with_a_large_budget(spec, workers, monkeypatch):
    """It counts the kernel's work, since a test may not depend on time."""
    evaluate(f"{spec}=2", "random", TWO, 1)
    module, name = KERNELS[spec]
    kernel, calls, is_pressed = getattr(module, name), [], threading.Lock()

    def press_ctrl_c(*arguments):
        calls.append(name)
        if is_pressed.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return kernel(*arguments)

    monkeypatch.setattr(module, name, press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        evaluate(f"{spec}=1000000", "random", TWO, 2, workers=workers)
    assert len(calls) < 200  # a single move takes about 500


def test_a_ladder_keeps_its_processes_from_pairing_to_pairing(tmp_path):
    entrants = [f"tests.agents.mine:SignsIn:folder={tmp_path}", "random", "heuristic", "policy"]
    ladder(entrants, TWO, 4, timed_moves=1, workers=2)
    assert 1 <= len({int(each.stem) for each in tmp_path.iterdir()} - {os.getpid()}) <= 2


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_stopping_processes_with_work_in_hand_is_quiet(capfd):
    def pieces():
        yield from [600] * 20
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), process_pool(1) as pool:
        list(in_order(pool, time.sleep, pieces(), 100))
    assert not capfd.readouterr().err


@pytest.mark.full
@pytest.mark.usefixtures("ctrl_c_interrupts")
def test_ctrl_c_cannot_reach_a_worker_that_is_still_starting():
    with process_pool(1) as pool:
        answer = pool.submit(abs, -1)
        while not answer.done():
            for worker in pool._loky._processes:
                os.kill(worker, signal.SIGINT)
            time.sleep(0.01)
        assert answer.result() == 1


@pytest.mark.full
def test_a_worker_that_loads_a_large_model_is_kept():
    def load_model():
        os.model = b"1" * 400_000_000
        time.sleep(1.1)  # loky looks at the memory once a second
        return os.getpid()

    with process_pool(1) as pool:
        assert pool.submit(load_model).result() == pool.submit(os.getpid).result()
