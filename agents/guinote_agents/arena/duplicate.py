"""Duplicate play: each deal twice, with the sides swapped."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from typing import NamedTuple, TypeVar

import numpy as np

from guinote_agents.arena.evaluation import (
    BYTES_PER_DEAL,
    Evaluation,
    Outcomes,
    SequentialEvaluation,
)
from guinote_agents.arena.saved_results import SavedResults
from guinote_agents.arena.sequential import Sprt
from guinote_agents.fingerprints.texts import fingerprint
from guinote_agents.parallel.cluster import RayExecutor
from guinote_agents.parallel.pools import in_order, pool_for, process_pool
from guinote_agents.policy.agent import Policy
from guinote_agents.specs import Entrant, agent_of
from guinote_agents.team import Team, members_of
from guinote_env import Agent, GuinoteError, Rules
from guinote_env.batch.episodes import Episodes
from guinote_env.game.agent import CompiledAgent, agent_name, users_objects
from guinote_env.game.rules import rules_from
from guinote_env.lowlevel import derive, derive_range
from guinote_env.records.storage import line_of, records_writer
from guinote_env.support.errors import callback, whole_number
from guinote_env.support.files import Where, check_writable, sole_writer, typed_path
from guinote_env.support.memory import check_memory
from guinote_env.support.seeds import key_from
from guinote_env.support.threads import thread_count

Member = TypeVar("Member")

MAX_DEALS, MAX_KEPT = 10**8, 10**7
# Counters for `derive` that nothing else uses, so that no trainer meets the arena's deals.
_HAND_STREAM, _MATCH_STREAM = -10, -11
# Small chunks for search, and for an agent with only `act`, which is copied for each seat in play.
_CHUNK, _SLOW_CHUNK = 1024, 8
_MAX_CHUNKS = 100_000
_AHEAD = 8  # chunks handed out for each worker


class Side(NamedTuple):
    """An entrant, loaded once: a run that is still training is then one agent throughout."""

    agent: Agent
    name: str
    is_users_object: bool
    fingerprint: str | None


class Chunk(NamedTuple):
    """Deals or matches `start` to `stop`: a piece of work for any thread, process or machine."""

    a: Agent
    b: Agent
    rules: Rules
    seed: int
    matches: bool
    start: int
    stop: int
    names: tuple[tuple[str, ...], ...] = ()  # of each entrant's members, if records are wanted


def evaluate(
    a: Entrant,
    b: Entrant,
    rules: Rules | None = None,
    deals: int = 10_000,
    seed: int = 0,
    *,
    matches: int = 0,
    sprt: tuple[float, float] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    record: Where | None = None,
    force: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Evaluation:
    """Measure how often agent A beats agent B.

    Each deal is played twice, with the sides swapped, so that the luck of the cards cancels out.

    Args:
        a: An agent, a spec as `load` takes it, or a torch module. The figures are from its side.
        b: Its opponent, in any of those forms.
        rules: The table's rules. By default `Rules()`, with the players and the deck of the first
            run among the agents, if there is one.
        deals: How many deals to play twice.
        seed: Decides the deals and the agents' random choices.
        matches: How many whole matches to play as well, each twice.
        sprt: Two win rates, like `(0.50, 0.51)`. Play stops at the deal at which a sequential test
            decides between them, and `deals` is its cap. The hands then have no intervals.
        workers: How many cores to use, by default all. Without it, an agent that is an object of
            yours stays in this process.
        executor: Where to play instead, such as a `RayExecutor`.
        checkpoint: A file that keeps the results as they come. A later call goes on from it.
        record: A new file for the record of every game. It cannot go with `checkpoint`.
        force: Let `record` replace an earlier file of records.
        progress: Called with the number of deals or matches done since its last call.

    Returns:
        The win rate with its 95% interval, and each deal's result.

    Raises:
        GuinoteError: An agent cannot be loaded or cannot play at this table, or the checkpoint is
            of another evaluation.

    Examples:
        >>> from guinote_agents import evaluate
        >>> from guinote_env import Rules
        >>> result = evaluate("heuristic", "random", Rules(players=2), deals=100, seed=1)
        >>> low, high = result.ci95
        >>> result.hands, 0.5 < low < result.win_rate < high
        (200, True)
    """
    seed = key_from(seed)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    matches = whole_number("matches", matches, 0, MAX_DEALS)
    test = None if sprt is None else Sprt.between(sprt)
    is_kept = checkpoint is not None
    sides = entered("a", a, is_kept), entered("b", b, is_kept)
    rules = rules_for([each.agent for each in sides], rules)
    with arena(workers, executor) as place:
        return place.play(
            sides,
            rules,
            deals,
            seed,
            matches=matches,
            test=test,
            checkpoint=checkpoint,
            record=record,
            force=force,
            progress=progress,
        )


def entered(argument: str, entrant: Entrant, is_kept: bool) -> Side:
    """`is_kept` tells whether its results go into a checkpoint."""
    agent = agent_of(argument, entrant)
    members = agent.members if isinstance(agent, Team) else (agent,)
    is_object = not isinstance(entrant, str | os.PathLike) and any(map(users_objects, members))
    name = name_of(agent, entrant)
    return Side(agent, name, is_object, fingerprint(entrant, agent) if is_kept else None)


@contextmanager
def arena(workers: int | None, executor: Executor | None) -> Iterator["Arena"]:
    if workers is None and isinstance(executor, RayExecutor):
        workers = executor.workers
    count = thread_count("workers", workers)
    with process_pool(count) as processes:
        yield Arena(count, workers is not None, executor, processes)


class Arena(NamedTuple):
    """Where any number of evaluations are played, with the same processes."""

    workers: int
    are_workers_given: bool
    executor: Executor | None
    processes: Executor

    def play(
        self,
        sides: tuple[Side, Side],
        rules: Rules,
        deals: int,
        seed: int,
        *,
        matches: int = 0,
        test: Sprt | None = None,
        checkpoint: Where | None = None,
        record: Where | None = None,
        force: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> Evaluation:
        a, b = sides
        seated = [*members_of(a.agent, rules), *members_of(b.agent, rules)]
        _check_outputs(deals + matches, checkpoint, record)
        stays_here = (a.is_users_object or b.is_users_object) and not self.are_workers_given
        workers = 1 if stays_here else self.workers
        are_fast = all(hasattr(each, "act_batch") and not _is_slow(each) for each in seated)
        files = {name: digest for each in seated for name, digest in _files_of(each).items()}
        names = a.name, b.name
        identity = {"agents": names, "files": files, "seed": seed} | asdict(rules)
        identity |= {"fingerprints": (a.fingerprint, b.fingerprint)}
        kept = None if checkpoint is None else typed_path(checkpoint)
        report = callback("progress", progress)
        members = tuple(seat_names(each, rules) for each in sides if record is not None)

        def play(kind: str, total: int, test: Sprt | None) -> tuple[Outcomes, Sprt | None]:
            done = min(saved.count(kind), total)
            if test and (test := test.after(saved.first(kind, done).won.sum(axis=1))).decision:
                done = total = test.deals
            size = min(_CHUNK if are_fast else _SLOW_CHUNK, -(-total // workers) or 1)
            size = max(size, total // _MAX_CHUNKS)
            common = a.agent, b.agent, rules, seed, kind == "matches"
            chunks = (
                Chunk(*common, start, min(start + size, total), members)
                for start in range(done, total, size)
            )
            if done:
                report(done)
            with closing(in_order(pool, play_chunk, chunks, _AHEAD * workers)) as results:
                for part, lines in results:
                    test = test and test.after(part.won.sum(axis=1))
                    count = test.deals - done if test else len(part.won)
                    if write is not None:
                        write(b"".join(lines[:count]))
                    saved.add(kind, part.first(count))
                    report(count)
                    done += count
                    if test and test.decision:
                        break
            return saved.first(kind, done), test

        with ExitStack() as stack:
            if kept is not None:
                check_writable(kept)
                stack.enter_context(sole_writer(kept))
            saved = SavedResults(kept, identity, {"hands": deals, "matches": matches})
            write = None if record is None else stack.enter_context(records_writer(record, force))
            pool = stack.enter_context(pool_for(seated, workers, self.executor, self.processes))
            try:
                hands, test = play("hands", deals, test)
                whole_matches = play("matches", matches, None)[0] if matches else None
            finally:
                saved.save()
        figures = names, files, rules, seed, hands, whole_matches
        return SequentialEvaluation(*figures, test) if test else Evaluation(*figures)


def play_chunk(chunk: Chunk) -> tuple[Outcomes, list[bytes]]:
    """The results, and for each deal the lines of any records."""
    stream = derive(chunk.seed, _MATCH_STREAM if chunk.matches else _HAND_STREAM)
    keys = derive_range(derive(stream, 0), chunk.start, chunk.stop)
    won, margins, records = [], [], []
    for side, sides in enumerate([(chunk.a, chunk.b), (chunk.b, chunk.a)]):
        seats = by_seat([members_of(agent, chunk.rules) for agent in sides])
        episodes = Episodes(
            *(chunk.rules, len(keys), seats),
            matches=chunk.matches,
            keeps_hands=bool(chunk.names),
            noun="match" if chunk.matches else "deal",
            first=chunk.start,
        )
        agent_keys = derive_range(derive(stream, 1 + side), chunk.start, chunk.stop)
        episodes.start(np.arange(len(keys)), keys, agent_keys)
        leaders = episodes.states["first_leader"].copy()
        episodes.advance()
        won.append(episodes.results["winner"] == side)
        margins.append(episodes.results["margin"].astype(np.int64) * (-1 if side else 1))
        if chunk.names:
            players = by_seat(chunk.names[::-1] if side else chunk.names)
            notes = ({"seed": chunk.seed, "deal": deal} for deal in range(chunk.start, chunk.stop))
            records.append([episodes.record(row, players, each) for row, each in enumerate(notes)])
    # Against itself, an agent that takes no chances plays the same game twice. It is written once.
    pairs = (dict.fromkeys(map(line_of, pair)) for pair in zip(*records, strict=True))
    lines = [b"".join(pair) for pair in pairs]
    return Outcomes(keys, leaders, np.stack(won, axis=1), np.stack(margins, axis=1)), lines


def by_seat(sides: Sequence[Sequence[Member]]) -> list[Member]:
    return [member for pair in zip(*sides, strict=True) for member in pair]


def seat_names(side: Side, rules: Rules) -> tuple[str, ...]:
    if isinstance(side.agent, Team):
        return tuple(map(name_of, side.agent.members, side.agent.specs))
    return (side.name,) * (rules.players // 2)


def rules_for(agents: Sequence[Agent], rules: Rules | None) -> Rules:
    """The given rules, or else the default ones with the players and deck of the first run."""
    headers = [each.header for each in agents if isinstance(each, Policy) and each.is_from_run]
    if rules is not None or not headers:
        return rules_from(rules)
    players, decks = headers[0].players, headers[0].decks
    return Rules(players=players, deck=Rules().deck if Rules().deck in decks else decks[0])


def _check_outputs(total: int, checkpoint: Where | None, record: Where | None) -> None:
    if checkpoint is not None and total > MAX_KEPT:
        raise GuinoteError(f"a checkpoint holds up to {MAX_KEPT:,} deals: play fewer, or drop it")
    if checkpoint is not None and record is not None:
        raise GuinoteError("a checkpoint keeps results and no records: give only one of the two")
    check_memory(total * BYTES_PER_DEAL, f"the results of {total:,} deals", "play fewer")


def _is_slow(agent: Agent) -> bool:
    return isinstance(agent, CompiledAgent) and agent.is_slow


def _files_of(agent: Agent) -> dict[str, str]:
    return agent.files() if isinstance(agent, CompiledAgent) else {}


def name_of(agent: Agent, entrant: Entrant) -> str:
    """A spec that gives this agent again, as nearly as can be told."""
    if isinstance(agent, CompiledAgent):
        return agent.name
    if isinstance(agent, Team):
        return "+".join(map(name_of, agent.members, agent.specs))
    if isinstance(entrant, str):
        return entrant
    return agent_name(agent)
