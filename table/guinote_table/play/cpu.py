"""The CPU's levels, its hints and its reviews. All are given one seat's view."""

import secrets
from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from guinote_agents import load
from guinote_agents.analysis.marking import quick_hint, quick_verdict
from guinote_agents.analysis.reviewing import choices_in
from guinote_agents.analysis.verdicts import Verdict
from guinote_agents.policy.agent import Policy
from guinote_agents.policy.loading import load_policy
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_env import ACTION_NAMES, Game, GuinoteError, Record, Rules, View
from guinote_env.game.agent import CompiledAgent
from guinote_env.game.rules import DECKS
from guinote_env.lowlevel import state_of, views_from
from guinote_table import limits
from guinote_table.refusals import Refusal
from guinote_table.search_process import SearchProcess
from guinote_table.store.matches import Terms
from guinote_table.workers import Workers

Result = TypeVar("Result")

LEVELS = {
    "easy": "random",
    "level1": "policy:level=1",
    "level2": "policy:level=2",
    "level3": "policy:level=3",
    "medium": "heuristic",
    "level4": "policy:level=4",
    "hard": "policy",
    "expert": "expert",
}
_NOT_OFFERED = "easy"  # stored matches and older clients may name it
CUSTOM, USUAL_LEVEL = "custom", "medium"
_THINKERS = 16


def stand_in(is_ranked: bool) -> str:
    """The level that plays for an absent person. Nobody should gain a rating by walking away."""
    return "medium" if is_ranked else "hard"


class Cpu:
    def __init__(self, policy: Path | None) -> None:
        self._agents: dict[str, Any] = {level: _agent_of(level) for level in LEVELS}
        self._custom = None if policy is None else load_policy(policy)
        if self._custom is not None:
            if not set(DECKS) & set(self._custom.header.decks):
                raise GuinoteError(f"{policy} is for the small game: serve another policy")
            self._agents[CUSTOM] = self._custom
        self._searches = SearchProcess()
        self._thinkers = Workers(_THINKERS)
        self._advisers = Workers(2, limits.WAITING_JOBS)
        self._reviewers = Workers(1, limits.WAITING_JOBS)

    def warm_up(self) -> None:
        """Compiling holds the interpreter's lock, so it must be over before anybody plays."""
        _try_every_level()
        self._searches.submit(_try_every_level)  # it finds the kernels compiled
        if self._custom is not None:  # a model that cannot run also fails here, and not in a match
            header = self._custom.header
            game = Game(Rules(players=header.players, deck=header.decks[0]), 0)
            _choice(self._custom, game.view(game.to_move or 0))

    def close(self) -> None:
        self._searches.close()

    def describe(self) -> dict[str, Any]:
        custom = self._custom and {
            "name": _short_name(self._custom),
            **{key: self._custom.metadata[key] for key in ("players", "decks")},
        }
        return {"levels": self._offered(), "custom": custom}

    def check(self, levels: set[str | None], terms: Terms) -> None:
        if not all(self._fits(level, terms.rules) for level in levels if level is not None):
            raise Refusal("bad_level")
        if terms.ranked and (CUSTOM in levels or len(levels - {None}) > 1):
            raise Refusal("unrated_level")

    def levels_beside(self, seated: set[str], terms: Terms) -> list[str]:
        """Those that `check` allows at a table with these CPUs. The first is the default."""
        fitting = [level for level in self._offered(seated) if self._fits(level, terms.rules)]
        if terms.ranked:
            fitting = [level for level in fitting if level != CUSTOM and seated <= {level}]
        return sorted(fitting, key=lambda level: (level not in seated, level != USUAL_LEVEL))

    def _offered(self, seated: Collection[str] = ()) -> list[str]:
        return [level for level in self._agents if level != _NOT_OFFERED or level in seated]

    def _fits(self, level: str, rules: Rules) -> bool:
        if level == CUSTOM and self._custom is not None:
            header = self._custom.metadata
            return rules.players == header["players"] and rules.deck in header["decks"]
        return level in LEVELS

    def _agent(self, level: str, rules: Rules) -> CompiledAgent:
        """A saved match may name a policy file that this start of the server lacks."""
        return self._agents[level if self._fits(level, rules) else "hard"]

    def searches(self, level: str, rules: Rules) -> bool:
        return self._agent(level, rules).is_slow

    def choose_now(self, level: str, view: View) -> str:
        """Without search, so that the time tells nothing of the cards."""
        agent = self._agent(level, view.rules)
        return _choice(self._agents["hard"] if agent.is_slow else agent, view)

    async def choose(self, level: str, view: View) -> str:
        agent = self._agent(level, view.rules)
        if agent.is_slow:
            return await self._search(self._thinkers, partial(_searched_choice, level, view))
        return _choice(agent, view)

    async def hint(self, view: View) -> str:
        return await self._search(self._advisers, partial(_hint, view))

    async def review(self, view: View) -> dict[str, Any]:
        return await self._search(self._reviewers, partial(_review, view))

    async def _search(self, workers: Workers, job: Callable[[], Result]) -> Result:
        """The workers only wait for it, and so limit how many of its kind run at once."""
        return await workers.run(lambda: self._searches.submit(job).result())


@cache
def _agent_of(level: str) -> Any:
    return load(LEVELS[level])


def _try_every_level() -> None:
    game = Game(Rules(players=2), 0)
    for level in LEVELS:
        game.apply(_choice(_agent_of(level), game.view(game.to_move or 0)))
    _review(game.view(0))


def _searched_choice(level: str, view: View) -> str:
    return _choice(_agent_of(level), view)


def _hint(view: View) -> str:
    return quick_hint(view, ShippedPolicy(0))


def _short_name(policy: Policy) -> str:
    """Without the host's folders. What follows a dot in `a@0.5` is no suffix."""
    path = Path(policy.name)
    return path.absolute().name if policy.is_from_run else path.stem


def _choice(agent: CompiledAgent, view: View) -> str:
    """The table has checked the turn and the rules, so the agent need not."""
    if isinstance(agent, ShippedPolicy):
        agent = agent.for_players(view.rules.players)
    return ACTION_NAMES[
        agent.choose_unchecked(views_from(state_of(view)), np.array([secrets.randbits(63)]))[0]
    ]


def _review(view: View) -> dict[str, Any]:
    decisions = choices_in(Record(view), view.seat)
    verdicts = [quick_verdict(each, ShippedPolicy(0)) for each in decisions]
    return {
        "decisions": [{"chance": each.played.chance, "mark": each.mark} for each in verdicts],
        "mistakes": [_mistake(each) for each in verdicts if each.mark],
    }


def _mistake(verdict: Verdict) -> dict[str, Any]:
    view, appraisal = verdict.view, verdict.appraisal
    seen = {name: getattr(view, name) for name in ("hand", "trick", "trump", "vuelta")}
    found: dict[str, Any] = {
        "mark": verdict.mark,
        "best": appraisal.best,
        "chances": appraisal.chances,
    }
    found["reasons"] = [vars(each) for each in verdict.reasons]
    return seen | found | {"number": verdict.trick + 1, "played": verdict.action}
