"""Hands that an agent plays against itself, as records."""

from collections.abc import Iterator

import numpy as np

from guinote_agents.arena.duplicate import MAX_DEALS, by_seat, entered, seat_names
from guinote_agents.specs import Entrant
from guinote_agents.team import members_of
from guinote_env import Agent, Record, Rules
from guinote_env.batch.episodes import Episodes
from guinote_env.game.rules import rules_from
from guinote_env.lowlevel import derive, derive_range
from guinote_env.support.errors import whole_number
from guinote_env.support.seeds import key_from

_STREAM = -13
_AT_ONCE = 1024


def self_play(
    agent: Entrant, rules: Rules | None = None, hands: int = 1000, seed: int = 0
) -> Iterator[Record]:
    """Let an agent play every seat, and get the hands as records.

    Args:
        agent: An agent, a spec as `load` takes it, or a torch module.
        rules: The table's rules. By default `Rules()`.
        hands: How many hands, each from its own deal.
        seed: Decides the deals and the agent's random choices.

    Returns:
        An iterator of records. The hands are played as they are asked for, some at a time.

    Examples:
        >>> from guinote_agents import self_play
        >>> from guinote_env import record_arrays
        >>> arrays = record_arrays(self_play("heuristic", hands=5))
        >>> arrays["observation"].shape[1]
        1008
    """
    rules, player = rules_from(rules), entered("agent", agent, False)
    seats = by_seat([members_of(player.agent, rules)] * 2)
    names = by_seat([seat_names(player, rules)] * 2)
    hands, key = whole_number("hands", hands, 1, MAX_DEALS), derive(key_from(seed), _STREAM)
    return _played(seats, names, rules, hands, key)


def _played(
    seats: list[Agent], names: list[str], rules: Rules, hands: int, key: int
) -> Iterator[Record]:
    for start in range(0, hands, _AT_ONCE):
        size = min(_AT_ONCE, hands - start)
        episodes = Episodes(
            rules, size, seats, matches=False, keeps_hands=True, noun="deal", first=start
        )
        keys = (derive_range(derive(key, stream), start, start + size) for stream in (0, 1))
        episodes.start(np.arange(size), *keys)
        episodes.advance()
        yield from (episodes.record(row, names) for row in range(size))
