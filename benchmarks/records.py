"""Reading a million records: `python -m benchmarks.records [--write]`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.page import machine, publish, table
from guinote_agents import self_play
from guinote_env import write_records

SIZES = (10_000, 1_000_000)
_READER = """
import re, sys, time, guinote_env
start, count = time.process_time(), sum(1 for _ in guinote_env.read_records(sys.argv[1]))
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(count, time.process_time() - start, peak)
"""


def row(path: Path) -> list[str]:
    printed = subprocess.check_output([sys.executable, "-c", _READER, path])
    count, seconds, kilobytes = map(float, printed.split())
    figures = count, path.stat().st_size / 1e6, seconds, kilobytes * 1024 / 1e6
    return [f"{each:,.0f}" for each in figures]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sample, whole = Path(folder, "sample"), Path(folder, "whole")
        write_records(sample, self_play("heuristic", hands=SIZES[0]))
        with whole.open("wb") as file:
            file.writelines([sample.read_bytes()] * (SIZES[1] // SIZES[0]))
        rows = [row(sample), row(whole)]
    header = ["hands", "file, MB", "seconds of one core", "peak memory of the process, MB"]
    publish("records", f"{table(header, rows)}\n\n{machine('numba')}")
