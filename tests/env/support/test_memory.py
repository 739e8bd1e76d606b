import tracemalloc

import gymnasium
import pytest

from guinote_agents import appraise, evaluate, ladder
from guinote_env import Batch, Game, GuinoteError, Record, record_arrays, record_tables
from guinote_env.support import memory


@pytest.mark.parametrize(
    ("work", "estimate"),
    [
        (lambda: Batch(size=2**24), r"2\d\.\d GB"),
        (lambda: gymnasium.make_vec("Guinote-v0", 2**24), r"1\d\d\.\d GB"),
        (lambda: evaluate("random", "random", deals=10**8), r"2\.0 GB"),
        (lambda: ladder(["random", "heuristic", "pimc"], deals=10**7), r"1\.6 GB"),
        (lambda: appraise(Game(seed=0).view(0), worlds=10**6), r"2\.\d GB"),
    ],
)
def test_what_cannot_fit_is_refused_with_its_estimate(work, estimate, monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**9)
    with pytest.raises(GuinoteError, match=f"about {estimate} of memory, and 1.0 GB is free: "):
        work()


@pytest.mark.parametrize("read", [record_arrays, record_tables])
def test_records_are_refused_as_soon_as_they_cannot_fit(read, monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 0)
    monkeypatch.setattr(memory, "_NEGLIGIBLE", 0)
    game = Game(seed=0)
    game.apply(game.legal_actions()[0])
    with pytest.raises(GuinoteError, match="read a part of them"):
        read(Record(game) for _ in range(10**9))


@pytest.mark.parametrize(
    "work",
    [
        lambda size: Batch(size=size, state=True).reset(),
        lambda size: gymnasium.make_vec("Guinote-v0", size).reset(),
    ],
)
def test_an_estimate_is_near_the_truth(work, monkeypatch):
    work(1)
    tracemalloc.start()
    work(5000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(memory, "_NEGLIGIBLE", 0)
    monkeypatch.setattr(memory, "free_memory", lambda: int(1.3 * peak))
    work(5000)
    monkeypatch.setattr(memory, "free_memory", lambda: int(0.9 * peak))
    with pytest.raises(GuinoteError, match="of memory"):
        work(5000)


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_CONTAINER_FILES", [(tmp_path / "memory.max", "anon")])
    (tmp_path / "memory.stat").write_text("anon 300\nfile 600\n")
    (tmp_path / "memory.max").write_text("1000\n")
    assert memory.free_memory() == 700
    (tmp_path / "memory.max").write_text("max\n")
    assert memory.free_memory() > 10**6
