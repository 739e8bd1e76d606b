"""The options of a table."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from guinote_configs.rules import HOUSE_RULES, RuleOptions
from guinote_configs.rules import OPTIONS as OPTIONS
from guinote_env.engine.cards import SMALL_DECK
from guinote_env.engine.state import NONE, STATE, States, states_from
from guinote_env.support.errors import GuinoteError, brief, one_of, unknown_keyword, whole_number

PLAYERS = (2, 4)
DECKS = (36, 40, 48)  # that people play with
ALL_DECKS = (SMALL_DECK, *DECKS)
MAX_TO_WIN = 100


@dataclass(frozen=True, kw_only=True)
class Rules(RuleOptions):
    """Which Guiñote is played. It is immutable, and takes its options by keyword.

    docs/rules.md explains each option in full.

    Attributes:
        players: 2, or 4 in two partnerships.
        deck: The number of cards: 40, or else 36 or 48. With 2 players, 8 is the small game.
        garras: How many hands win a coto, from 1 to 100.
        cotos: How many cotos win a match, from 1 to 100.
        auto_declare: Reaching 101 points wins a vuelta at once, with no need to declare.
        auto_announce: Every cante and exchange is made for the player, and is no decision.
        open_cantes: Every 20 shows its cards.
        many_cantes: A player may sing several cantes for one trick.
        exchange_any: The face-up card may be exchanged even if it is worth nothing.

    Raises:
        GuinoteError: An option has a value that it cannot take.

    Examples:
        >>> from guinote_env import Rules
        >>> rules = Rules(players=2, open_cantes=True)
        >>> rules.players, rules.deck
        (2, 40)
    """

    def __post_init__(self) -> None:
        one_of("players", self.players, PLAYERS)
        one_of("deck", self.deck, ALL_DECKS)
        if self.deck == SMALL_DECK and self.players != 2:
            raise GuinoteError(f"the {SMALL_DECK}-card deck is for 2 players: set players to 2")
        for name in OPTIONS:
            value = getattr(self, name)
            if name not in HOUSE_RULES:
                value = whole_number(name, value, 1, MAX_TO_WIN)
            elif isinstance(value, bool | np.bool_):
                value = bool(value)
            else:
                raise GuinoteError(f"{name} must be True or False, not {brief(value)}")
            object.__setattr__(self, name, value)


def rules_from(rules: Rules | None, /, **options: Any) -> Rules:
    """The given or default rules, with single options changed."""
    if rules is not None and not isinstance(rules, Rules):
        raise GuinoteError(f"rules must be like Rules(players=2), not {brief(rules)}")
    for name in options:
        if name not in OPTIONS:
            raise unknown_keyword(name, OPTIONS)
    return replace(rules or Rules(), **options) if options else rules or Rules()


@lru_cache(maxsize=256)
def _blank(rules: Rules) -> bytes:
    state = np.zeros(1, STATE)
    for name in OPTIONS:
        state[name] = getattr(rules, name)
    state["seat"] = state["deals"] = NONE
    return state.tobytes()


def blank_states(rules: Rules, size: int = 1) -> States:
    """States that hold the rules and no cards."""
    return states_from(_blank(rules) * size)


def rules_of(states: States, row: int = 0) -> Rules:
    return Rules(**{name: states[name][row].item() for name in OPTIONS})
