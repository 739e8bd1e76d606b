"""What a position's optional keys are worth: `python -m benchmarks.positions [--write]`."""

from collections.abc import Collection

from numpy.typing import ArrayLike

from benchmarks.page import publish, table
from benchmarks.strength import DEALS, FINAL_SEED, won
from guinote_agents import evaluate
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_agents.positions.encoder import PLAYED, TABLE
from guinote_agents.positions.views import inputs_of, views_of
from guinote_env import ACTION_NAMES, Rules, View, Views
from guinote_env.lowlevel import Ints

SMALL_KEYS = "vuelta", "leader", "singers", "house_rules"
ROWS = {
    "none": (),
    "`cantes`": ("cantes",),
    "`cantes`, `played_by`": ("cantes", "played_by"),
    "`cantes`, `shown`": ("cantes", "shown"),
    "`cantes`, `ruled_out`": ("cantes", "ruled_out"),
    "`cantes`, `vuelta`, `leader`, `singers`, `house_rules`": ("cantes", *SMALL_KEYS),
}


class FromPositions:
    """The shipped policy, told only the required keys and these."""

    def __init__(self, keys: Collection[str], players: int) -> None:
        self.keys, self.players, self.policy = keys, players, ShippedPolicy(0)

    def act(self, view: View) -> str:
        return ACTION_NAMES[self.act_batch(Views([view]), [0])[0]]

    def act_batch(self, views: Views, seeds: ArrayLike) -> Ints:
        inputs, keys = inputs_of(views), self.keys
        is_played = inputs["cards"] == PLAYED
        inputs["holders"] *= is_played & ("played_by" in keys) | ~is_played & ("shown" in keys)
        for key in ("cantes", "ruled_out"):
            inputs[key] *= key in keys
        for key in SMALL_KEYS:
            inputs["table"][:, TABLE.index(key)] *= key in keys
        return self.policy.act_batch(views_of(inputs, self.players), seeds)


def cell(keys: Collection[str], players: int) -> str:
    agent, rules = FromPositions(keys, players), Rules(players=players)
    return won(evaluate(agent, "policy", rules, DEALS, FINAL_SEED))


if __name__ == "__main__":
    rows = [[name, cell(keys, 2), cell(keys, 4)] for name, keys in ROWS.items()]
    publish("positions", table(["optional keys given", "2 players", "4 players"], rows))
