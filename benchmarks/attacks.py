"""What each of `exploit`'s attacks wins: `python -m benchmarks.attacks [SECTION…] [--write]`.

Results and runs are kept in runs/shipped, and a second call goes on from them.
"""

import sys
from pathlib import Path

from benchmarks.page import publish, table
from benchmarks.shipped import PLAYERS, played, results_folder
from benchmarks.strength import won
from guinote_agents import Evaluation, exploitability
from guinote_agents.policy.runs import is_run
from guinote_env import Rules
from guinote_train import exploit, train

SMALL = Rules(players=2, deck=8)
ONE_CORE = {"threads": 1, "log.evaluations": 0, "log.actors": 0}


def response_to(target: str, name: str, rules: Rules, steps: int, deals: int) -> Evaluation:
    run, settings = results_folder() / f"response-to-{name}", ONE_CORE | {"steps": steps}
    if not (response := run / "response.safetensors").exists():
        exploit(target, run, rules, 1, search_deals=0, resume=is_run(run), settings=settings)
    return played(str(response), target, rules, deals)


def responses() -> str:
    rows = []
    for players in PLAYERS:
        result = response_to(
            "policy", f"policy-{players}p", Rules(players=players), 1_000_000, 5_000
        )
        rows.append([f"`{result.agents[1]}`", str(players), won(result)])
    return table(["frozen agent", "players", "the response wins (95% interval)"], rows)


def small_policy(name: str, steps: int) -> str:
    run = results_folder() / name
    settings = ONE_CORE | {"steps": steps, "ppo.entropy": 0.03, "ppo.final_entropy": 0.005}
    train("small", run, resume=is_run(run), settings=settings)
    return str(run)


def small_attacks() -> str:
    def found(result: Evaluation, exact: float) -> str:
        figures = "{:.2%} ({:.2%} to {:.2%})".format(result.win_rate, *result.ci95)
        return f"{figures}: {max(0, result.win_rate - 0.5) / (exact - 0.5):.0%}"

    targets = {"`heuristic`": "heuristic"}
    for steps in (250_000, 1_500_000):
        targets[f"PPO after {steps:,} steps"] = small_policy(f"small-{steps}", steps)
    rows = []
    for label, target in targets.items():
        exact = exploitability(target, SMALL).win_rate
        response = response_to(target, Path(target).name, SMALL, 1_000_000, 50_000)
        searcher = "pimc" if target == "heuristic" else f"expert:policy={target}"
        search = played(searcher, target, SMALL, 1_000)
        rows.append([label, f"{exact:.2%}", found(response, exact), found(search, exact)])
    return table(["frozen agent", "exact", "trained response", "search"], rows)


SECTIONS = {each.__name__: each for each in (responses, small_attacks)}

if __name__ == "__main__":
    for section in [name for name in sys.argv[1:] if name != "--write"] or SECTIONS:
        publish(section, SECTIONS[section]())
