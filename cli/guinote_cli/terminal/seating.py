"""Who plays which match: a new one, or one from a record."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from guinote_agents import load
from guinote_agents.arena.duplicate import name_of
from guinote_agents.policy.migration import successor
from guinote_agents.specs import is_built_in
from guinote_agents.team import Team, members_of
from guinote_env import Agent, Game, GuinoteError, Match, Record, Rules, Views, read_records
from guinote_env.game.agent import CompiledAgent
from guinote_env.game.match import match_of
from guinote_env.lowlevel import derive
from guinote_env.records.storage import check_free
from guinote_env.support.errors import brief
from guinote_env.support.folders import public_name
from guinote_env.support.seeds import key_from
from guinote_env.text.language import tr

PERSON = "human"
_DEFAULT = "expert"


class MatchSetup(NamedTuple):
    match: Match
    seat: int
    agents: dict[int, Agent]
    names: list[str]
    key: int  # for the agents' chances
    file: Path | None = None  # that it came from, if writing back there loses nothing


def new_setup(
    rules: Rules, against: str | None, partner: str | None, seed: int | None
) -> MatchSetup:
    return _seated(Match(rules, seed), 0, against or _DEFAULT, partner, seed)


def resumed_setup(
    path: Path, rules: Rules, against: str | None, partner: str | None, seed: int | None
) -> MatchSetup:
    records = list(islice(read_records(path), 2))
    if len(records) != 1:
        message = "{path} must hold one record: copy the match's line into its own file"
        raise GuinoteError(tr(message, path=path))
    record, names = records[0], records[0].players
    if rules not in (Rules(), record.rules) and rules != Rules(players=record.rules.players):
        message = "the match in {path} has its own rules: drop the rules' flags"
        raise GuinoteError(tr(message, path=path))
    resumed = record.resume(seed)
    match = match_of([resumed], key_from(seed)) if isinstance(resumed, Game) else resumed
    if match.winner is not None:
        message = "the match in {path} is over: review it with `guinote analyze`"
        raise GuinoteError(tr(message, path=path))
    seat = names.index(PERSON) if PERSON in names else 0
    seat = seat if record.seat is None else record.seat

    def stored(name: str, fix: str) -> str:
        # A record may come from anybody, so it loads no file or module.
        if not is_built_in(successor(name)):
            message = "{name} in {path} is no built-in agent: {fix}"
            raise GuinoteError(tr(message, name=brief(name), path=path, fix=fix))
        return successor(name)

    others = dict.fromkeys(names[1 - seat % 2 :: 2])
    against = against or "+".join(stored(name, tr("name the other side")) for name in others)
    if len(names) == 4:
        partner = partner or stored(names[seat ^ 2], tr("give --partner"))
    setup = _seated(match, seat, against, partner, seed)
    loses_nothing = Record(match, setup.names) == record and _is_replaceable(path)
    return setup._replace(file=path) if loses_nothing else setup


def _is_replaceable(path: Path) -> bool:
    """Not one that is packed, in UTF-16, or in a folder that is only for reading."""
    try:
        check_free(path, force=True)
    except GuinoteError:
        return False
    return True


def _seated(
    match: Match, seat: int, against: str, partner: str | None, seed: int | None
) -> MatchSetup:
    rules, side = match.rules, load(against, 0)
    members = members_of(side, rules)
    specs = side.specs if isinstance(side, Team) else (against,) * len(members)
    seated = dict(zip(range(1 - seat % 2, 4, 2), zip(members, specs, strict=True), strict=False))
    if rules.players == 4:
        seated[seat ^ 2] = (load(partner, 0), partner) if partner else (members[0], specs[0])
    elif partner is not None:
        raise GuinoteError(tr("with 2 players nobody has a partner: drop --partner"))
    for agent, _ in seated.values():
        if isinstance(agent, CompiledAgent):
            agent.check_views(Views([Game(rules, 0).view(0)]))
    names = [name_of(*seated[each]) if each in seated else PERSON for each in range(rules.players)]
    names = list(map(public_name, names))
    agents = {each: agent for each, (agent, _) in seated.items()}
    return MatchSetup(match, seat, agents, names, derive(key_from(seed), -20))
