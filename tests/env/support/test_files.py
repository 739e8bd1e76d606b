import errno
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from guinote_agents import evaluate
from guinote_env import Game, GuinoteError, Record, append_records, read_records, write_records
from guinote_env.support import files, locks
from guinote_env.support.files import write_atomically

RECORD = Record(Game(seed=0))


def names_in(folder):
    return sorted(each.name for each in folder.iterdir())


def in_another_thread(job):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(job).result()


@pytest.mark.parametrize("option", ["record", "checkpoint"])
@pytest.mark.parametrize("force", [False, True])
def test_the_second_of_two_writers_is_refused_at_once(tmp_path, option, force):
    def run(seed, progress=None):
        where = {option: tmp_path / "file"}
        return evaluate(
            "random", "heuristic", None, 3, seed, force=force, workers=1, progress=progress, **where
        )

    refusals = []

    def start_another(_done):
        with pytest.raises(GuinoteError, match="another process is writing it") as caught:
            in_another_thread(lambda: run(2))
        refusals.append(caught)

    run(1, start_another)
    assert refusals and names_in(tmp_path) == ["file"]
    if option == "record":
        assert [each.notes["seed"] for each in read_records(tmp_path / "file")] == [1] * 6


def test_writers_that_share_a_file_lose_no_line(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append_records, [tmp_path / "games"] * 100, [[RECORD] * 2] * 100))
    assert list(read_records(tmp_path / "games")) == [RECORD] * 200
    assert names_in(tmp_path) == ["games"]


@contextmanager
def disk_that_is_full_at(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "write", [append_records, lambda *given: write_records(*given, force=True)]
)
def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, write):
    write_records(path := tmp_path / "games", RECORD)
    before = path.read_bytes()
    with pytest.raises(GuinoteError, match="cannot write"), disk_that_is_full_at(len(before) + 99):
        write(path, [RECORD] * 3)
    assert (path.read_bytes(), names_in(tmp_path)) == (before, ["games"])


def test_the_next_writer_in_a_folder_deletes_the_drafts_of_killed_ones_only(tmp_path):
    script = (
        "import pathlib; from guinote_env.support.files import atomic_writer as writer\n"
        "with writer(pathlib.Path('a[1]')), writer(pathlib.Path('b')): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as process:
        process.stdout.readline()
        hidden = set(names_in(tmp_path))
        write_atomically(tmp_path / "c", b"")
        assert hidden and set(names_in(tmp_path)) == {*hidden, "c"}
        process.send_signal(signal.SIGKILL)
        process.wait()
    write_atomically(tmp_path / "b", b"")
    assert not list(tmp_path.glob(".b*"))
    locks._clear_folder.cache_clear()  # as in a new process
    write_atomically(tmp_path / "c", b"")
    assert names_in(tmp_path) == ["b", "c"]


def test_a_file_that_windows_holds_open_is_waited_for(tmp_path, monkeypatch):
    replace, refusals = Path.replace, iter([True, True, False])

    def like_windows(draft, path):
        if next(refusals, True):
            raise PermissionError(13, "Access is denied")
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", like_windows)
    write_atomically(tmp_path / "a", b"first")
    monkeypatch.setattr(files, "_WAIT_SECONDS", 0)
    with pytest.raises(GuinoteError, match="close the program that has it open"):
        write_atomically(tmp_path / "a", b"second")
    assert ((tmp_path / "a").read_bytes(), names_in(tmp_path)) == (b"first", ["a"])


@pytest.mark.filterwarnings("ignore:.*flock")
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP])
def test_a_file_system_without_locks_is_still_written_to(tmp_path, monkeypatch, code):
    def unsupported(*_, **__):
        raise OSError(code, "no locks here")

    monkeypatch.setattr("fcntl.flock", unsupported)
    write_atomically(tmp_path / ("ñ" * 120), b"")
    assert names_in(tmp_path) == ["ñ" * 120]
