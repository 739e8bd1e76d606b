"""What a copy wins, before and after fine-tuning: `python -m benchmarks.imitation [--write]`."""

import tempfile
from pathlib import Path

from benchmarks.page import machine, publish, table
from benchmarks.strength import DEALS, FINAL_SEED, won
from guinote_agents import evaluate
from guinote_env import Rules
from guinote_train import imitate, train


def row(players: int, folder: Path) -> list[str]:
    copy, tuned = folder / f"copy-{players}", folder / f"tuned-{players}"
    agreement = imitate("policy", copy, players=players).agreement
    train(f"fine-tune-{players}p", tuned, settings={"start": str(copy)})
    pairings: list[tuple[Path, Path | str]] = [
        (copy, "heuristic"),
        (tuned, "heuristic"),
        (tuned, copy),
    ]
    results = [evaluate(*each, Rules(players=players), DEALS, FINAL_SEED) for each in pairings]
    return [str(players), f"{agreement:.1%}", *map(won, results)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row(players, Path(scratch)) for players in (2, 4)]
    header = ["players", "agreement", "copy against `heuristic`", "tuned", "tuned against copy"]
    method = (
        f"Hands won, with 95% intervals. Default rules, {DEALS:,} duplicate deals from seed"
        f" {FINAL_SEED}. {machine('torch')}"
    )
    publish("imitation", f"{table(header, rows)}\n\n{method}")
