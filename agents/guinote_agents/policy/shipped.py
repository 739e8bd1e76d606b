"""The policies that come with the package, one for each number of players."""

from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np

from guinote_agents.policy.agent import PLAYS, Policy
from guinote_agents.policy.belief import Holders
from guinote_agents.policy.loading import load_policy
from guinote_env import View, Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.game.rules import PLAYERS
from guinote_env.lowlevel import Ints, by_table, views_from
from guinote_env.support.errors import one_of

_FOLDER = Path(__file__).with_name("policies")


@cache
def _path(name: str, players: int) -> Path:
    return _FOLDER / f"{name}-{players}p.safetensors"


@cache
def _read(path: Path, plays: str | None) -> Policy:
    return load_policy(path, 0, plays)


class ShippedPolicy(CompiledAgent):
    """Plays at any table. It holds no weights itself, so a copy costs nothing."""

    name = "policy-v1"

    def __init__(self, seed: int | None = None, plays: str | None = None) -> None:
        super().__init__(seed)
        self._plays = plays
        if plays is not None:
            self.name += f":plays={one_of('plays', plays, PLAYS)}"

    def path(self, players: int) -> Path:
        return _path(type(self).name, one_of("players", players, PLAYERS))

    def for_players(self, players: int) -> Policy:
        return _read(self.path(players), self._plays)

    def files(self) -> dict[str, str]:
        return {
            Path(path).name: digest
            for players in PLAYERS
            for path, digest in self.for_players(players).files().items()
        }

    def probabilities(self, view: View) -> dict[str, float]:
        return self.for_players(view.rules.players).probabilities(view)

    def win_chance(self, view: View) -> float:
        return self.for_players(view.rules.players).win_chance(view)

    def belief(self, view: View) -> Holders:
        return self.for_players(view.rules.players).belief(view)

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        for players, _, rows, states in by_table(views):
            actions[rows] = self.for_players(players).choose_unchecked(
                views_from(states), seeds[rows]
            )
        return actions


# Whatever has `for_players`, `probabilities`, `win_chance` and `belief`.
AnyPolicy: TypeAlias = Policy | ShippedPolicy
