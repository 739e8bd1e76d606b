"""Putting a measured table into docs/measurements.md, and its headline into the README."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE, README = ROOT / "docs" / "measurements.md", ROOT / "README.md"
GUINOTE = str(Path(sys.executable).with_name("guinote"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def machine(*packages: str) -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = named[1] if named else platform.machine()
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    cores = len(os.sched_getaffinity(0))
    return f"Machine: {processor}, {cores} cores. Python {platform.python_version()}, {versions}."


def headlines(page: str) -> str:
    """The README's figures, copied from the page."""

    def found(pattern: str) -> list[str]:
        if not (matches := re.findall(pattern, page)):
            raise LookupError(f"a headline needs a line of {PAGE.name} that matches {pattern}")
        return matches

    rows = []
    for agent, rival in (("policy", "pimc"), ("expert", "policy")):
        start = rf"\| `{agent}-v\d+` \| `{rival}-v\d+` \| [24] \| "
        deals, wins = found(start + r"([\d,]+)")[0], found(start + r"[\d,]+ \| (.*?) \|")
        rows.append([f"`{agent}`", f"`{rival}`", deals, *wins])
    deals = found(r"(?s)<!-- strength -->.*?([\d,]+) duplicate deals")[0]
    wins = found(r"`quick-[24]p`, seed \d \(the median\) \| `heuristic` \| [24] \| (.*?) \|")
    rows.append(["the quick recipes, median of three seeds", "`heuristic`", deals, *wins])
    steps = found(r"\| ([\d,]+) \| OpenSpiel `spades`")[0]
    spades, leduc = (found(rf"`{peer}`.* \| ([\d.]+)x")[0] for peer in ("spades", "leduc_holdem"))
    return (
        f"{table(['agent', 'against', 'duplicate deals', '2 players', '4 players'], rows)}\n\n"
        f"The batch makes {steps} steps a second on one core, with observations and masks.\n"
        f"That is {spades} times OpenSpiel's spades, and {leduc} times Pgx's Leduc hold'em."
    )


def _replace(file: Path, section: str, text: str) -> None:
    start, end = f"<!-- {section} -->\n", f"<!-- end of {section} -->"
    before, rest = file.read_text("utf-8").split(start)
    file.write_text(f"{before}{start}{text}\n{end}{rest.split(end)[1]}", "utf-8")


def publish(section: str, text: str) -> None:
    """Print it, and with --write also replace that section of the page and the headlines."""
    print(text, flush=True)
    if "--write" in sys.argv:
        _replace(PAGE, section, text)
        _replace(README, "headlines", headlines(PAGE.read_text("utf-8")))
