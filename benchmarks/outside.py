"""OpenSpiel's IS-MCTS bot as the opponent: `python -m benchmarks.outside [--write]`."""

from benchmarks.page import publish, table
from benchmarks.shipped import HEADER, PLAYERS, played
from benchmarks.strength import won
from guinote_env import Rules

BOT = "examples.openspiel.ismcts_bot:Player:simulations=100"
DEALS = 50


def row(players: int) -> list[str]:
    result = played("policy", BOT, Rules(players=players), DEALS)
    return [f"`{result.agents[0]}`", "OpenSpiel's IS-MCTS", str(players), str(DEALS), won(result)]


if __name__ == "__main__":
    publish("outside", table(HEADER, map(row, PLAYERS)))
