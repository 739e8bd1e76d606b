"""Putting a measured table into docs/performance.md."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
GUINOTE = str(Path(sys.executable).with_name("guinote"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def machine(*packages: str) -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = named[1] if named else platform.machine()
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    cores = len(os.sched_getaffinity(0))
    return f"Machine: {processor}, {cores} cores. Python {platform.python_version()}, {versions}."


def publish(section: str, text: str) -> None:
    """Print it, and with --write also replace that section of the page."""
    print(text)
    if "--write" in sys.argv:
        start, end = f"<!-- {section} -->\n", f"<!-- end of {section} -->"
        before, rest = PAGE.read_text().split(start)
        PAGE.write_text(f"{before}{start}{text}\n{end}{rest.split(end)[1]}")
