"""Putting a measured table into its page under docs/."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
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
    """Print it, and with --write also replace that section of the page that has it."""
    print(text, flush=True)
    if "--write" in sys.argv:
        start, end = f"<!-- {section} -->\n", f"<!-- end of {section} -->"
        (page,) = (each for each in DOCS.glob("*.md") if start in each.read_text())
        before, rest = page.read_text().split(start)
        page.write_text(f"{before}{start}{text}\n{end}{rest.split(end)[1]}")
