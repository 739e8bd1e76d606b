"""Speed and a short run's strength on one GPU: `python -m benchmarks.gpu FIGURES.json`."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks.workloads import rate, timed
from guinote_agents import evaluate
from guinote_env import Batch, Rules
from guinote_env.support.files import write_atomically
from guinote_train import train
from guinote_train.runs.checkpoint import Progress

STEPS, DEALS, SEED = 80_000_000, 20_000, 20_261_231
_STEPS_BETWEEN_WAITS = 50


def batch_rate(size: int) -> float:
    hands = Batch(size=size, seed=0, device="cuda")
    out = hands.observe()

    def steps() -> int:
        for _ in range(_STEPS_BETWEEN_WAITS):
            hands.step(hands.random_actions(), out=out)
        hands.check()
        return size * _STEPS_BETWEEN_WAITS

    return rate(timed(steps))


def short_run(players: int) -> dict[str, object]:
    rates, start = [], time.perf_counter()

    def note(progress: Progress, _fraction: float) -> None:
        if progress.figures:
            rates.append(progress.figures["speed/steps_per_second"])

    with tempfile.TemporaryDirectory() as folder:
        settings = {"steps": STEPS, "log.evaluations": 1}
        train(f"strong-{players}p", folder, settings=settings, report=note)
        seconds = time.perf_counter() - start
        result = evaluate(folder, "policy-v2", Rules(players=players), DEALS, SEED)
    return {
        "decisions": STEPS,
        "decisions_per_second": statistics.median(rates),
        "seconds_with_compiling": seconds,
        "against_policy_v2": {"deals": DEALS, "win_rate": result.win_rate, "ci95": result.ci95},
    }


def figures() -> Iterator[tuple[str, object]]:
    yield "machine", f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
    yield "batch_steps_per_second", {size: batch_rate(size) for size in (2**15, 2**18, 2**20)}
    for players in (2, 4):
        yield f"strong-{players}p", short_run(players)


if __name__ == "__main__":
    measured = {}
    for name, figure in figures():
        measured[name] = figure
        print(name, figure, flush=True)
        write_atomically(Path(sys.argv[1]), json.dumps(measured, indent=2).encode())
