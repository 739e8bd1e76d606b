"""What the levels win, and how they err: `python -m benchmarks.levels [--write]`."""

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.page import publish, table
from benchmarks.strength import DEALS, FINAL_SEED, rated, won
from guinote_agents import evaluate, ladder, load
from guinote_agents.policy.shipped import LEVELS
from guinote_env import Rules, View, Views, observation_fields
from guinote_env.game.agent import CompiledAgent
from guinote_env.lowlevel import CARDS, EXCHANGE, PASS, POINTS, SING, Ints

SPECS = [f"policy:level={level}" for level in LEVELS]
LADDER_DEALS = 2000
FIELDS = observation_fields()
# The temperatures that alone win about as much as the levels 1 and 2.
TEMPERATURES = {2: (25, 17), 4: (71, 24)}


class Watched:
    """An agent whose cantes and thrown cards are counted."""

    def __init__(self, spec: str) -> None:
        agent = load(spec)
        assert isinstance(agent, CompiledAgent)
        self.agent, self.name = agent, agent.name
        self.sung = self.unsung = self.thrown = 0

    def act(self, view: View) -> str:
        return self.agent.act(view)

    def act_batch(self, views: Views, seeds: ArrayLike) -> Ints:
        actions = self.agent.act_batch(views, seeds)
        seen, legal = views.observations() > 0, views.action_masks() > 0
        ends_turn = (actions < CARDS) | (actions == PASS)
        self.sung += int(((actions >= SING) & (actions < EXCHANGE)).sum())
        self.unsung += int((legal[:, SING:EXCHANGE].any(axis=1) & ends_turn).sum())

        is_lost = seen[:, FIELDS["best_seat"]][:, 1::2].any(axis=1, keepdims=True)
        throws = np.zeros_like(legal)
        throws[:, :CARDS] = is_lost & (POINTS >= 10) & ~seen[:, FIELDS["winning"]]
        had_choice = (legal & ~throws).any(axis=1)
        self.thrown += int((throws[np.arange(len(views)), actions] & had_choice).sum())
        return actions


def row(spec: str, players: int) -> list[str]:
    agent = Watched(spec)
    result = evaluate(agent, "heuristic", Rules(players=players), DEALS, FINAL_SEED)
    sings = f"{agent.sung / (agent.sung + agent.unsung):.0%}"
    return [str(players), f"`{agent.name}`", won(result), sings, f"{agent.thrown / 2 / DEALS:.2f}"]


def ratings() -> str:
    cells: dict[str, list[str]] = {}
    for players in TEMPERATURES:
        rules = Rules(players=players)
        for each in ladder(["heuristic", *SPECS], rules, LADDER_DEALS, FINAL_SEED).standings:
            cells.setdefault(f"`{each.agent}`", []).append(rated(each))
    rows = [[agent, *cells[agent]] for agent in sorted(cells)]
    return table(["agent", "2 players", "4 players"], rows)


if __name__ == "__main__":
    rows = [
        row(spec, players)
        for players, temperatures in TEMPERATURES.items()
        for spec in (
            *SPECS,
            *(f"policy:temperature={each}" for each in temperatures),
            "heuristic",
        )
    ]
    header = ["players", "agent", "hands won (95% interval)", "sings", "throws a hand"]
    publish("levels", table(header, rows))
    publish("level_ratings", ratings())
