"""What the bots and the quick recipes win: `python -m benchmarks.strength [--write]`."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.page import GUINOTE, machine, publish, table
from guinote_agents import Evaluation, evaluate
from guinote_agents.arena.standings import Standing
from guinote_env import Rules
from guinote_train import export

TRAINING_SEEDS = (0, 1, 2)
DEALS = 10_000
FINAL_SEED = 20_261_225  # tune on any other


def won(result: Evaluation) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.ci95)


def rated(standing: Standing) -> str:
    low, high = standing.ci95
    return f"{standing.rating:z.0f} ({low:z.0f} to {high:z.0f})"


def heuristic_row(players: int) -> list[str]:
    result = evaluate("heuristic", "random", Rules(players=players), DEALS, FINAL_SEED)
    return ["`heuristic`", "`random`", str(players), won(result), "", ""]


def quick_rows(players: int, folder: Path) -> list[list[str]]:
    recipe, runs = f"quick-{players}p", []
    for seed in TRAINING_SEEDS:
        run, start = folder / f"{recipe}-{seed}", time.perf_counter()
        subprocess.run([GUINOTE, "train", recipe, f"--out={run}", f"--seed={seed}"], check=True)
        seconds = time.perf_counter() - start
        policy = export(run, run / "policy.safetensors")
        result, against_shipped = (
            evaluate(policy, rival, Rules(players=players), DEALS, FINAL_SEED)
            for rival in ("heuristic", "policy-v1")
        )
        runs.append((result, seed, against_shipped, seconds))
    median = sorted(runs, key=lambda run: run[0].win_rate)[len(runs) // 2][1]
    return [
        [
            f"`{recipe}`, seed {seed}" + (" (the median)" if seed == median else ""),
            "`heuristic`",
            str(players),
            won(result),
            won(against_shipped),
            f"{seconds:.0f} s",
        ]
        for result, seed, against_shipped, seconds in runs
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [heuristic_row(2), heuristic_row(4)]
        rows += quick_rows(2, Path(scratch)) + quick_rows(4, Path(scratch))
    header = ["agent", "against", "players", "hands won (95% interval)"]
    header += ["and against `policy-v1`", "training"]
    method = f"Default rules, {DEALS:,} duplicate deals from seed {FINAL_SEED}. {machine('torch')}"
    publish("strength", f"{table(header, rows)}\n\n{method}")
