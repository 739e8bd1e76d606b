"""The policies that come with the package, one for each number of players."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TypeAlias

from guinote_agents.policy.agent import Policy
from guinote_agents.policy.any_table import AnyTablePolicy
from guinote_agents.policy.loading import load_policy
from guinote_agents.policy.style import Style
from guinote_env import GuinoteError, Views
from guinote_env.game.rules import PLAYERS
from guinote_env.lowlevel import SMALL_DECK, states_of
from guinote_env.support.errors import one_of, whole_number

_FOLDER = Path(__file__).with_name("policies")
LEVELS = range(1, 6)
# By players, a beginner's temperature at each level. The last level is the best play.
_LEVEL_TEMPERATURES = {2: (41, 21, 13.6, 8), 4: (1000, 32, 15.6, 6.5)}


@cache
def _path(name: str, players: int) -> Path:
    return _FOLDER / f"{name}-{players}p.safetensors"


@lru_cache(maxsize=64)
def _read(path: Path, style: Style) -> Policy:
    return load_policy(path, 0, style.plays, style.temperature, style.beginner)


class ShippedPolicy(AnyTablePolicy):
    """The newest. It holds no weights itself, so a copy costs nothing."""

    name = "policy-v2"

    def __init__(
        self,
        seed: int | None = None,
        plays: str | None = None,
        temperature: float | None = None,
        beginner: bool | None = None,
        level: int | None = None,
    ) -> None:
        super().__init__(seed)
        self._style, self._level = Style(plays, temperature, beginner), level
        self.name += str(self._style)
        if level is not None:
            if type(self) is not ShippedPolicy:
                raise GuinoteError(f"{type(self).name} has no levels: use policy:level={level}")
            self.name += f":level={whole_number('level', level, LEVELS[0], LEVELS[-1])}"
            if self._style != Style():
                raise GuinoteError(f"a level sets how it plays: drop {str(self._style)[1:]}")

    def style(self, players: int) -> Style:
        if self._level in (None, LEVELS[-1]):
            return self._style
        temperatures = _LEVEL_TEMPERATURES[players]
        return Style(temperature=temperatures[LEVELS.index(self._level)], beginner=True)

    def path(self, players: int) -> Path:
        return _path(type(self).name, one_of("players", players, PLAYERS))

    def for_players(self, players: int) -> Policy:
        return _read(self.path(players), self.style(players))

    def check_views(self, views: Views) -> None:
        super().check_views(views)
        if SMALL_DECK in states_of(views)["deck"]:
            raise GuinoteError(
                f"{self.name} never learnt the {SMALL_DECK}-card deck: `guinote train small --out"
                " RUN` makes a policy for it, to use as RUN or as expert:policy=RUN"
            )

    def files(self) -> dict[str, str]:
        return {
            Path(path).name: digest
            for players in PLAYERS
            for path, digest in self.for_players(players).files().items()
        }


class ShippedPolicyV1(ShippedPolicy):
    name = "policy-v1"


# Whatever has `for_players`, `probabilities`, `win_chance` and `belief`.
AnyPolicy: TypeAlias = Policy | AnyTablePolicy
