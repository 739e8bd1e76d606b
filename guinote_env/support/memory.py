"""Refusing work that memory cannot hold. The system would kill the process without a word."""

from contextlib import suppress
from pathlib import Path

from guinote_env.support.errors import GuinoteError

_NEGLIGIBLE = 2**26
# A container's limit and its statistics, in versions 2 and 1 of Linux's control groups.
_CONTAINER_FILES = [
    (Path("/sys/fs/cgroup/memory.max"), "anon"),
    (Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"), "total_rss"),
]


def check_memory(needed: int, what: str, fix: str) -> None:
    """Before taking `needed` more bytes."""
    if needed > _NEGLIGIBLE and needed > (free := free_memory()):
        raise GuinoteError(
            f"{what} would take about {in_words(needed)} of memory, and {in_words(free)} is free:"
            f" {fix}"
        )


def in_words(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def free_memory() -> int:
    """The least that the machine, a container and `ulimit -v` leave."""
    import psutil

    room, process = [psutil.virtual_memory().available], psutil.Process()
    for limit, used in _CONTAINER_FILES:
        with suppress(OSError, ValueError):  # no such file, or the limit "max"
            statistics = limit.with_name("memory.stat").read_text().split()
            room.append(int(limit.read_text()) - int(statistics[statistics.index(used) + 1]))
    if hasattr(process, "rlimit") and (most := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(most - process.memory_info().vms)
    return max(0, min(room))
