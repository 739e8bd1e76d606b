"""Who sits with the learner: itself, or a frozen agent from the opponent pool."""

import numpy as np

from guinote_agents import load
from guinote_agents.policy.agent import CompiledPolicy, Policy
from guinote_agents.policy.style import Style
from guinote_agents.policy.tensor_file import digest_of
from guinote_agents.team import Team, members_of
from guinote_env import Agent, Game, GuinoteError, Views
from guinote_env.game.agent import CompiledAgent, RandomAgent
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.recipe import PAST, POOL_ROLES
from guinote_train.selfplay.env import Lineup


def lineups(run: Checkpoint, past: Agent) -> list[Lineup]:
    """One for each of the run's hands, self-play first."""
    found = _with_shares(run, past)
    ends = np.rint(np.cumsum([share for _, share in found]) * run.recipe.ppo.hands).astype(int)
    counts = np.diff(ends, prepend=0).tolist()
    return [lineup for (lineup, _), count in zip(found, counts, strict=True) for _ in range(count)]


def _with_shares(run: Checkpoint, past: Agent) -> list[tuple[Lineup, float]]:
    mix, players = run.recipe.mix, run.recipe.rules.players
    found = [(Lineup((None,) * players), 1 - mix.opponent_share - mix.partner_share)]
    for role in POOL_ROLES:
        for spec, share in mix.shares(role):
            agents = (past,) if spec.lower() == PAST else seated(run, f"mix.{role}s", spec)
            rivals, partner = (None, agents[0], None, agents[-1]), (None, None, agents[0], None)
            seats = rivals[:players] if role == "opponent" else partner
            found.append((Lineup(seats, len(found) - 1), share))
    return found


def seated(run: Checkpoint, setting: str, spec: str) -> tuple[Agent, ...]:
    """Who sits in a side's seats. Raises if the agent cannot play at the run's tables."""
    try:
        agent = load(run.versioned(spec), 0)
    except GuinoteError as error:
        also = f"; the pool may also hold {PAST!r}" if setting.startswith("mix.") else ""
        raise GuinoteError(f"{setting}: {error}{also}") from None
    if isinstance(agent, Team) and setting != "mix.opponents":
        raise GuinoteError(f"an agent of {setting} takes one seat, and {spec} takes two: split it")
    members = members_of(agent, run.recipe.rules)
    for rules in dict.fromkeys(run.recipe.tables()):
        for member in members:
            if isinstance(member, CompiledAgent):
                member.check_views(Views([Game(rules, 0).view(0)]))
    return members


def pool_fingerprints(run: Checkpoint) -> list[str]:
    """What decides the play in each frozen seat, wherever its files lie."""
    past = RandomAgent(0)
    past.name = PAST
    seats = (seat for lineup, _ in _with_shares(run, past) for seat in lineup.seats)
    return [fingerprint(agent) for agent in seats if agent is not None]


def fingerprint(agent: Agent) -> str:
    if isinstance(agent, Policy):
        is_compiled = isinstance(agent, CompiledPolicy)
        (digest,) = [digest_of(agent.weights)] if is_compiled else agent.digests.values()  # type: ignore[attr-defined]
        style = Style(temperature=agent.header.temperature, beginner=agent.header.beginner)
        return f"weights {digest[:16]}, playing {agent.header.plays}{style}"
    if isinstance(agent, CompiledAgent):
        name = agent.name
        for path, digest in agent.files().items():
            name = name.replace(path, digest[:16])
        return name
    return f"{type(agent).__module__}:{type(agent).__name__}"
