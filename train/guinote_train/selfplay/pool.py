"""Who sits with the learner: itself, or a frozen agent from the opponent pool."""

from itertools import cycle

import numpy as np

from guinote_agents import load
from guinote_agents.fingerprints.texts import fingerprint
from guinote_agents.specs import partners_in
from guinote_agents.team import Team, members_of
from guinote_env import Agent, Game, GuinoteError, Views
from guinote_env.game.agent import CompiledAgent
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
    if isinstance(agent, Team) and not setting.endswith(".opponents"):
        raise GuinoteError(f"an agent of {setting} takes one seat, and {spec} takes two: split it")
    members = members_of(agent, run.recipe.rules)
    for rules in dict.fromkeys(run.recipe.tables()):
        for member in members:
            if isinstance(member, CompiledAgent):
                member.check_views(Views([Game(rules, 0).view(0)]))
    return members


def pool_fingerprints(run: Checkpoint) -> list[str]:
    """What decides the play in each frozen seat, wherever its files lie."""
    texts = []
    for role in POOL_ROLES:
        seats = run.recipe.rules.players // 2 if role == "opponent" else 1
        for spec, _ in run.recipe.mix.shares(role):
            if spec.lower() == PAST:
                texts += [PAST] * seats
            else:
                members = seated(run, f"mix.{role}s", spec)[:seats]
                specs = cycle(partners_in(run.versioned(spec)))
                texts += map(fingerprint, specs, members)
    return texts
