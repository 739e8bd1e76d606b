"""What the bots and the quick recipes win: `python -m benchmarks.strength [--write]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.page import GUINOTE, ROOT, machine, publish, table
from guinote_agents import Evaluation, evaluate
from guinote_agents.arena.standings import Standing
from guinote_env import Rules

TRAINING_SEEDS = (0, 1, 2)
DEALS, RIVALS = 10_000, ("heuristic", "policy-v1")
FINAL_SEED = 20_261_225  # tune on any other


def won(result: Evaluation) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.ci95)


def rated(standing: Standing) -> str:
    low, high = standing.ci95
    return f"{standing.rating:z.0f} ({low:z.0f} to {high:z.0f})"


def heuristic_row(players: int) -> list[str]:
    result = evaluate("heuristic", "random", Rules(players=players), DEALS, FINAL_SEED)
    return ["`heuristic`", "`random`", str(players), won(result), "", ""]


def trained(recipe: str, players: int, seed: int, folder: Path = ROOT) -> list[str]:
    """A row without its first cell."""
    with tempfile.TemporaryDirectory() as run:
        command, start = [GUINOTE, "train", recipe, f"--out={run}"], time.perf_counter()
        subprocess.run([*command, f"--seed={seed}"], cwd=folder, check=True)
        seconds, rules = time.perf_counter() - start, Rules(players=players)
        wins = [won(evaluate(run, each, rules, DEALS, FINAL_SEED)) for each in RIVALS]
    print(recipe, seed, *wins, f"{seconds:.0f} s", file=sys.stderr)
    return ["`heuristic`", str(players), *wins, f"{seconds:.0f} s"]


def quick_rows(players: int) -> list[list[str]]:
    recipe = f"quick-{players}p"
    rows = [
        [f"`{recipe}`, seed {seed}", *trained(recipe, players, seed)] for seed in TRAINING_SEEDS
    ]
    sorted(rows, key=lambda row: row[3])[len(rows) // 2][0] += " (the median)"
    return rows


if __name__ == "__main__":
    rows = [heuristic_row(2), heuristic_row(4), *quick_rows(2), *quick_rows(4)]
    example = trained("deep_monte_carlo.toml", 2, 0, ROOT / "examples" / "algorithms")
    rows.append(["Deep Monte Carlo, seed 0", *example])
    header = ["agent", "against", "players", "hands won (95% interval)"]
    header += ["and against `policy-v1`", "training"]
    method = f"Default rules, {DEALS:,} duplicate deals from seed {FINAL_SEED}. {machine('torch')}"
    publish("strength", f"{table(header, rows)}\n\n{method}")
