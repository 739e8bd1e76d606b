"""Duplicate play: each deal twice, with the sides swapped."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from guinote_agents.evaluation import Evaluation, Outcomes
from guinote_agents.saved_results import SavedResults
from guinote_agents.specs import load
from guinote_agents.team import Team, members_of
from guinote_env import Agent, GuinoteError, Rules
from guinote_env.agent import CompiledAgent, check_agent
from guinote_env.engine.chance import derive, derive_range
from guinote_env.episodes import Episodes
from guinote_env.errors import whole_number
from guinote_env.rules import rules_from
from guinote_env.seeds import key_from
from guinote_env.threads import thread_count

Entrant: TypeAlias = Agent | str | os.PathLike[str]

MAX_DEALS, MAX_KEPT = 10**8, 10**7
# Counters for `derive` that nothing else uses, so that no trainer meets the arena's deals.
_HAND_STREAM, _MATCH_STREAM = -10, -11
# Small shares for search, and for an agent with only `act`, which is copied for each seat in play.
_SHARE, _SLOW_SHARE = 1024, 8
_MAX_SHARES = 100_000


class Share(NamedTuple):
    """Deals or matches `start` to `stop`: a piece of work for any thread, process or machine."""

    a: Agent
    b: Agent
    rules: Rules
    seed: int
    matches: bool
    start: int
    stop: int


def evaluate(
    a: Entrant,
    b: Entrant,
    rules: Rules | None = None,
    deals: int = 10_000,
    seed: int = 0,
    *,
    matches: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Callable[[int], None] | None = None,
) -> Evaluation:
    """Play A against B, as agents or specs, over `deals` deals and `matches` matches, each twice.

    All cores are used, unless an agent is an object of yours: that stays in this process if
    `workers` is not given. Results are kept in the file `checkpoint`, and a later call goes on
    from them. `progress` is told how many more deals or matches are done.
    """
    rules, seed = rules_from(rules), key_from(seed)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    matches = whole_number("matches", matches, 0, MAX_DEALS)
    first, second = agent_of("a", a), agent_of("b", b)
    seated = [*members_of(first, rules), *members_of(second, rules)]
    if checkpoint is not None:
        _check_keepable((a, b), rules, deals + matches)
    if workers is None and any(_is_users_object(entrant, rules) for entrant in (a, b)):
        workers = 1
    workers = thread_count("workers", workers)
    are_fast = all(hasattr(each, "act_batch") and not _is_slow(each) for each in seated)
    files = {name: digest for each in seated for name, digest in _files_of(each).items()}
    names = name_of(first, a), name_of(second, b)
    identity = {"agents": names, "files": files, "seed": seed} | asdict(rules)
    saved = SavedResults(None if checkpoint is None else Path(checkpoint), identity)
    report = progress or (lambda _done: None)

    def play(pool: Executor | None, kind: str, total: int) -> Outcomes:
        done = min(saved.count(kind), total)
        size = min(_SHARE if are_fast else _SLOW_SHARE, -(-total // workers) or 1)
        size = max(size, total // _MAX_SHARES)
        shares = [
            Share(first, second, rules, seed, kind == "matches", start, min(start + size, total))
            for start in range(done, total, size)
        ]
        if done:
            report(done)
        for part in (map if pool is None else pool.map)(play_share, shares):
            saved.add(kind, part)
            report(len(part.won))
        return saved.first(kind, total)

    with _pool_for(seated, workers, executor) as pool:
        try:
            hands, whole_matches = play(pool, "hands", deals), play(pool, "matches", matches)
        finally:
            saved.save()
    return Evaluation(names, files, rules, seed, hands, whole_matches if matches else None)


def play_share(share: Share) -> Outcomes:
    stream = derive(share.seed, _MATCH_STREAM if share.matches else _HAND_STREAM)
    keys = derive_range(derive(stream, 0), share.start, share.stop)
    won, margins = [], []
    for side, sides in enumerate([(share.a, share.b), (share.b, share.a)]):
        members = [members_of(agent, share.rules) for agent in sides]
        seats = [members[seat % 2][seat // 2] for seat in range(share.rules.players)]
        episodes = Episodes(share.rules, len(keys), seats, matches=share.matches)
        agent_keys = derive_range(derive(stream, 1 + side), share.start, share.stop)
        episodes.start(np.arange(len(keys)), keys, agent_keys)
        leaders = episodes.states["first_leader"].astype(np.int64)
        episodes.advance()
        won.append(episodes.results["winner"] == side)
        margins.append(episodes.results["margin"].astype(np.int64) * (-1 if side else 1))
    return Outcomes(keys, leaders, np.stack(won, axis=1), np.stack(margins, axis=1))


def agent_of(name: str, entrant: Entrant) -> Agent:
    return (
        load(entrant, 0) if isinstance(entrant, str | os.PathLike) else check_agent(name, entrant)
    )


def _check_keepable(entrants: tuple[Entrant, Entrant], rules: Rules, total: int) -> None:
    if total > MAX_KEPT:
        raise GuinoteError(f"a checkpoint holds up to {MAX_KEPT:,} deals: play fewer, or drop it")
    for entrant in entrants:
        if _is_users_object(entrant, rules) and not hasattr(entrant, "name"):
            raise GuinoteError(
                f"a checkpoint cannot tell one {type(entrant).__name__} from another:"
                " give it a `name` that changes with its settings, or pass a spec"
            )


def _is_slow(agent: Agent) -> bool:
    return isinstance(agent, CompiledAgent) and agent.is_slow


def _files_of(agent: Agent) -> dict[str, str]:
    return agent.files() if isinstance(agent, CompiledAgent) else {}


def _is_users_object(entrant: Entrant, rules: Rules) -> bool:
    if isinstance(entrant, str | os.PathLike):
        return False
    return not all(isinstance(member, CompiledAgent) for member in members_of(entrant, rules))


def name_of(agent: Agent, entrant: Entrant) -> str:
    """A spec that gives this agent again, as nearly as can be told."""
    if isinstance(agent, CompiledAgent):
        return agent.name
    if isinstance(agent, Team):
        return "+".join(map(name_of, agent.members, agent.specs))
    if isinstance(entrant, str):
        return entrant
    return str(getattr(agent, "name", f"{type(agent).__module__}:{type(agent).__name__}"))


@contextmanager
def _pool_for(
    agents: list[Agent], workers: int, executor: Executor | None
) -> Iterator[Executor | None]:
    if executor is not None or workers == 1:
        yield executor
    elif all(isinstance(agent, CompiledAgent) for agent in agents):
        threads = ThreadPoolExecutor(workers)
        try:
            yield threads
        finally:
            threads.shutdown(cancel_futures=True)
    else:
        # Python agents hold the interpreter's lock. Loky's processes need no `__main__` guard,
        # take classes from a notebook, and do not fork a process that has run torch.
        import loky

        processes = loky.ProcessPoolExecutor(workers, env={"OMP_NUM_THREADS": "1"})
        try:
            yield processes
        finally:
            processes.shutdown(kill_workers=True)
