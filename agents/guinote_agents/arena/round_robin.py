"""Every agent against every other, on the same deals."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import combinations

import numpy as np

from guinote_agents.arena import ratings
from guinote_agents.arena.duplicate import MAX_DEALS, arena, entered, rules_for
from guinote_agents.arena.evaluation import BYTES_PER_DEAL
from guinote_agents.arena.kept_actors import KeptActor, with_kept_actors
from guinote_agents.arena.learning_curves import LadderOverTime
from guinote_agents.arena.standings import Ladder, Standing
from guinote_agents.arena.timing import move_seconds, summarise
from guinote_agents.specs import Entrant
from guinote_env import GuinoteError, Rules
from guinote_env.support.errors import as_list, whole_number
from guinote_env.support.files import typed_path
from guinote_env.support.memory import check_memory
from guinote_env.support.seeds import key_from

MAX_ENTRANTS = 64
_RATING_BYTES = 32  # for each deal of a pairing


def ladder(
    entrants: Sequence[Entrant],
    rules: Rules | None = None,
    deals: int = 2_000,
    seed: int = 0,
    *,
    over_time: bool = False,
    timed_moves: int = 300,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Callable[[int], None] | None = None,
) -> Ladder:
    """Play every agent against every other on the same deals, and rate them on one scale.

    Args:
        entrants: 2 to 64 agents or specs, with different names. The first is rated 0.
        rules: The table's rules, with the same default as in `evaluate`.
        deals: How many deals each pair plays twice.
        seed: Decides the deals and the agents' random choices.
        over_time: Enter every actor that each run kept, to see how it learnt. The first agent that
            is not a run is then rated 0.
        timed_moves: How many of each agent's moves to time.
        workers: How many cores to use, as in `evaluate`.
        executor: Where to play instead, such as a `RayExecutor`.
        checkpoint: A folder that keeps each pair's results. A later call goes on from it.
        progress: Called with the number of deals done since its last call.

    Returns:
        Each agent's rating and time for a move, and each pair's evaluation.

    Raises:
        GuinoteError: An agent is entered twice, cannot be loaded, or cannot play at this table.

    Examples:
        >>> from guinote_agents import ladder
        >>> result = ladder(["random", "heuristic"], deals=100, timed_moves=10)
        >>> [standing.agent for standing in result.standings]
        ['heuristic-v1', 'random-v1']
    """
    actors: dict[str, KeptActor] = {}
    if not isinstance(entrants, str):
        entrants = as_list("entrants", entrants, "a list of agents")
    if over_time and not isinstance(entrants, str):
        entrants, actors = with_kept_actors(entrants, MAX_ENTRANTS)
    if isinstance(entrants, str) or not 2 <= len(entrants) <= MAX_ENTRANTS:
        raise GuinoteError(f"a ladder takes a list of 2 to {MAX_ENTRANTS} agents")
    seed = key_from(seed)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    timed_moves = whole_number("timed_moves", timed_moves, 1, 10**6)
    sides = [entered("each entrant", entrant, checkpoint is not None) for entrant in entrants]
    agents, names = [each.agent for each in sides], [each.name for each in sides]
    rules = rules_for(agents, rules)
    if twice := [name for name in names if names.count(name) > 1]:
        raise GuinoteError(
            f"{twice[0]} is entered twice: enter it once, or give two objects of one class a `name`"
        )
    pairs = [(later, earlier) for earlier, later in combinations(range(len(agents)), 2)]
    check_memory(
        len(pairs) * deals * (BYTES_PER_DEAL + _RATING_BYTES),
        f"{len(pairs):,} pairings of {deals:,} deals",
        "play fewer deals, or enter fewer agents",
    )
    # Timing comes first, so that an agent which cannot play here fails before the long part.
    times = [summarise(move_seconds(agent, rules, timed_moves, seed)) for agent in agents]

    with arena(workers, executor) as place:
        results = [
            place.play(
                *((sides[a], sides[b]), rules, deals, seed),
                checkpoint=checkpoint and typed_path(checkpoint) / _file_name(names[a], names[b]),
                progress=progress,
            )
            for a, b in pairs
        ]
    wins = np.array([result.wins_by_deal for result in results], np.float64)
    fitted = ratings.fit(pairs, wins.sum(axis=1), 2 * deals).tolist()
    bounds = ratings.intervals(pairs, wins).tolist()
    standings = [
        Standing(name, rating, (low, high), **time)
        for name, rating, (low, high), time in zip(names, fitted, bounds, times, strict=True)
    ]
    ranked = tuple(sorted(standings, key=lambda each: -each.rating))
    if over_time:
        return LadderOverTime(ranked, tuple(results), actors)
    return Ladder(ranked, tuple(results))


def _file_name(*names: str) -> str:
    return f"{hashlib.sha256(repr(names).encode()).hexdigest()[:16]}.safetensors"
