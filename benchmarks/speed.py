"""Speed and memory, beside the peers': `python -m benchmarks.speed [--write]`. Linux only."""

import os
import statistics
import subprocess
import sys
import time

from benchmarks.page import GUINOTE, machine, publish, table

SMALL, MEDIUM, LARGE = 4096, 32_768, 409_600
FIRST_MOVE = "from guinote_env import Game; game = Game(); game.apply(game.legal_actions()[0])"


def run_on(cores: int, *command: str) -> str:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    return subprocess.check_output(
        command,
        text=True,
        env=os.environ | {"JAX_PLATFORMS": "cpu"},
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )


def measure(workload: str, *arguments: object, cores: int = 1) -> float:
    command = sys.executable, "-m", "benchmarks.workloads", workload, *map(str, arguments)
    result = float(run_on(cores, *command).splitlines()[-1])
    print(workload, *arguments, f"{result:,.0f}", file=sys.stderr)
    return result


def seconds_for(*command: str) -> float:
    times = []
    for _ in range(8):
        start = time.perf_counter()
        run_on(1, *command)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])  # the first may compile


def compared(work: str, ours: float, peer: str, theirs: float) -> list[str]:
    return [work, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:.2f}x"]


def comparisons() -> list[list[str]]:
    ours = measure("batch", SMALL, 1)
    spiel = {name: measure("open_spiel", name) for name in ("hearts", "euchre", "spades")}
    pgx = {size: measure("pgx_leduc", size) for size in (1024, SMALL, MEDIUM)}
    best_size = max(pgx, key=lambda size: pgx[size])
    batch = f"`Batch` of {SMALL:,}"
    return [
        *(compared(batch, ours, f"OpenSpiel `{name}`", spiel[name]) for name in spiel),
        compared(batch, ours, f"Pgx `leduc_holdem`, {best_size:,} games", pgx[best_size]),
        *(
            compared(
                f"`Batch` of {size:,}, two cores",
                measure("batch", size, 2, cores=2),
                "one core",
                measure("batch", size, 1),
            )
            for size in (SMALL, MEDIUM, LARGE)
        ),
        compared(
            f"Gymnasium vector of {SMALL:,}",
            measure("gymnasium_vector", "vector_entry_point", SMALL),
            "a `sync` vector",
            measure("gymnasium_vector", "sync", SMALL),
        ),
        compared(
            "PettingZoo loop",
            measure("pettingzoo_loop", "guinote/guinote-v0"),
            "`tictactoe`",
            measure("pettingzoo_loop", "classic/tictactoe-v3"),
        ),
    ]


def costs() -> list[list[str]]:
    times = " / ".join(
        f"{1e9 / measure('batch', size, 1):.0f}" for size in (SMALL, 10 * SMALL, LARGE)
    )
    first_move = seconds_for(sys.executable, "-c", FIRST_MOVE)
    return [
        ["memory for a hand in a `Batch`", f"{measure('batch_memory', LARGE):.0f} bytes"],
        [f"a hand's step, among {SMALL:,} / {10 * SMALL:,} / {LARGE:,}", f"{times} ns"],
        ["`guinote --help`", f"{seconds_for(GUINOTE, '--help'):.2f} s"],
        ["from starting Python to a game's first move", f"{first_move:.2f} s"],
    ]


if __name__ == "__main__":
    parts = (
        table(["work", "steps a second", "against", "steps a second", "ratio"], comparisons()),
        table(["cost", "measured"], costs()),
        machine("numba", "open_spiel", "pgx", "jax", "gymnasium", "pettingzoo"),
    )
    publish("speed", "\n\n".join(parts))
