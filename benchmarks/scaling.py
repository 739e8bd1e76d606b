"""One Ray worker against two: `python -m benchmarks.scaling [--write]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.local_cluster import LocalCluster, local_cluster
from benchmarks.page import GUINOTE, machine, publish, table
from guinote_agents import RayExecutor, evaluate
from guinote_train import read_curves

DEALS, UPDATES, ROUNDS = 160, 12, 3


def deals_a_second(address: str, workers: int) -> float:
    """Run inside the cluster's namespace."""
    with RayExecutor(address, workers) as executor:
        evaluate("pimc", "heuristic", deals=16, executor=executor)  # the workers load their kernels
        seconds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            evaluate("pimc", "heuristic", deals=DEALS, executor=executor)
            seconds.append(time.perf_counter() - start)
    return DEALS / min(seconds)


def evaluation_rate(cluster: LocalCluster, workers: int) -> float:
    line = [sys.executable, "-m", "benchmarks.scaling", "inside", cluster.address, str(workers)]
    return float(subprocess.check_output([*cluster.inside, *line]).splitlines()[-1])


def training_rate(cluster: LocalCluster, workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = [f"--out={folder}", f"--ray={cluster.address}", f"--workers={workers}"]
        options += [f"--set=steps={UPDATES * 2048 * 32}", "--set=log.evaluations=0"]
        subprocess.run([*cluster.inside, GUINOTE, "train", "quick-4p", *options], check=True)
        return read_curves(Path(folder))["speed/steps_per_second"].median()


if __name__ == "__main__" and sys.argv[1:2] == ["inside"]:
    print(deals_a_second(sys.argv[2], int(sys.argv[3])))
elif __name__ == "__main__":
    rows = []
    with local_cluster() as running:
        for work, rate in (
            ("`pimc` against `heuristic`, deals a second", evaluation_rate),
            ("`quick-4p`, decisions a second", training_rate),
        ):
            one, two = rate(running, 1), rate(running, 2)
            rows.append([work, f"{one:,.1f}", f"{two:,.1f}", f"{two / one:.2f}x"])
    header = ["work", "one worker", "two", "ratio"]
    publish("scaling", f"{table(header, rows)}\n\n{machine('ray', 'torch')}")
