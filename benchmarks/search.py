"""What the search baselines win: `python -m benchmarks.search [--write]`."""

from benchmarks.page import publish, table
from benchmarks.strength import FINAL_SEED, won
from guinote_agents import evaluate
from guinote_env import Rules

# The agent, the players and the duplicate deals.
PAIRINGS = [("pimc", 2, 2000), ("pimc", 4, 2000), ("ismcts", 2, 300), ("ismcts", 4, 300)]

if __name__ == "__main__":
    rows = []
    for agent, players, deals in PAIRINGS:
        result = evaluate(agent, "heuristic", Rules(players=players), deals, FINAL_SEED)
        rows.append([f"`{result.agents[0]}`", str(players), f"{deals:,}", won(result)])
    header = ["agent", "players", "duplicate deals", "hands won (95% interval)"]
    publish("search", table(header, rows))
