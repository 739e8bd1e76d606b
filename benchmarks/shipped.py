"""What the shipped players win: `python -m benchmarks.shipped [SECTION…] [--write]`.

It takes hours, so results are kept in runs/shipped, and a second call goes on from them.
"""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.page import machine, publish, table
from benchmarks.strength import FINAL_SEED, rated, won
from guinote_agents import Evaluation, evaluate, ladder
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_configs.rules import HOUSE_RULES
from guinote_env import Rules

KEPT = Path("runs/shipped")
PLAYERS = (2, 4)
HEADER = ["agent", "against", "players", "duplicate deals", "hands won (95% interval)"]
LADDER = ("heuristic", "random", "ismcts", "pimc", "policy-v1", "policy", "expert")


def short_digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def results_folder() -> Path:
    """One for each set of shipped weights, so that no result outlives them."""
    return KEPT / short_digest(ShippedPolicy().files())


def played(agent: str, opponent: str, rules: Rules, deals: int) -> Evaluation:
    """More deals go on from the same file."""
    kept = results_folder() / f"{short_digest((agent, opponent, rules))}.eval"
    return evaluate(agent, opponent, rules, deals, FINAL_SEED, checkpoint=kept)


def pairings(*wanted: tuple[str, str, int, tuple[int, ...]]) -> str:
    rows = []
    for agent, opponent, deals, tables in wanted:
        for players in tables:
            result = played(agent, opponent, Rules(players=players), deals)
            names = [f"`{name}`" for name in result.agents]
            rows.append([*names, str(players), f"{deals:,}", won(result)])
    return table(HEADER, rows)


def policy() -> str:
    return pairings(
        ("policy", "policy-v1", 20_000, PLAYERS),
        ("policy", "heuristic", 20_000, PLAYERS),
        ("policy-v1", "heuristic", 20_000, PLAYERS),
        ("policy+heuristic", "heuristic", 20_000, (4,)),
        ("policy", "pimc", 2000, PLAYERS),
    )


def deep_search() -> str:
    return pairings(("policy", "pimc:worlds=1000", 2000, PLAYERS))


def search() -> str:
    return pairings(("pimc", "heuristic", 2000, PLAYERS), ("ismcts", "heuristic", 300, PLAYERS))


def outside() -> str:
    return pairings(("policy", "examples.openspiel.ismcts_bot:Player:simulations=100", 50, PLAYERS))


def expert() -> str:
    return pairings(("expert", "policy", 1000, PLAYERS))


def variants() -> str:
    changes = {f"{deck} cards": Rules(deck=deck) for deck in (36, 48)}
    changes |= {f"`{name}`": Rules(**{name: True}) for name in HOUSE_RULES}
    rows = []
    for name, rules in changes.items():
        tables = (replace(rules, players=players) for players in PLAYERS)
        rows.append([name, *(won(played("policy", "policy-v1", each, 5000)) for each in tables)])
    return table(["rules", "2 players", "4 players"], rows)


def ratings() -> str:
    rows = []
    for players in PLAYERS:
        kept, rules = results_folder() / f"ladder-{players}", Rules(players=players)
        for each in ladder(LADDER, rules, 100, FINAL_SEED, checkpoint=kept).standings:
            times = f"{each.ms_mean:.2f}", f"{each.ms_p99:.2f}"
            rows.append([str(players), f"`{each.agent}`", rated(each), *times])
    header = ["players", "agent", "rating (95% interval)", "ms a move", "99th percentile"]
    return f"{table(header, rows)}\n\n{machine('numba')}"


_MEASURES = policy, search, deep_search, outside, variants, expert, ratings
SECTIONS: dict[str, Callable[[], str]] = {each.__name__: each for each in _MEASURES}

if __name__ == "__main__":
    for section in [name for name in sys.argv[1:] if name != "--write"] or SECTIONS:
        publish(section, SECTIONS[section]())
