"""Who sits with the learner: itself, its earlier selves, or frozen agents."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from guinote_agents import load
from guinote_agents.kernels.inference import Network, policy_actions
from guinote_agents.policy.agent import CompiledPolicy
from guinote_agents.policy.architecture import policy_network
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.policy.tensor_file import Arrays, digest_of
from guinote_agents.team import Team, members_of
from guinote_env import Agent, Game, GuinoteError, Rules, Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.lowlevel import Ints, states_of
from guinote_env.support.files import typed_path
from guinote_train.runs.checkpoint import Checkpoint, is_run
from guinote_train.runs.recipe import PAST, Recipe

_PAST_SELVES = 10


class PastSelves(CompiledAgent):
    """The actor as it was at each tenth of the run. One of them plays in each update."""

    name = PAST

    def __init__(self, players: int) -> None:
        super().__init__(0)
        self._players = players
        self._selves: list[Arrays] = []
        self._network: Network

    def prepare(self, actor: Arrays, progress: float, key: int) -> None:
        if len(self._selves) <= progress * _PAST_SELVES:
            self._selves.append({name: array.copy() for name, array in actor.items()})
        self._network = policy_network(self._players, self._selves[key % len(self._selves)])

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        return policy_actions(self._network, states_of(views), seeds, True)

    def to_arrays(self) -> Arrays:
        selves = enumerate(self._selves)
        return {f"{age}.{name}": array for age, each in selves for name, array in each.items()}

    def restore(self, arrays: Arrays) -> None:
        selves: dict[int, Arrays] = defaultdict(dict)
        for label, array in arrays.items():
            age, name = label.split(".")
            selves[int(age)][name] = array
        self._selves = [selves[age] for age in sorted(selves)]


class Lineup(NamedTuple):
    seats: tuple[Agent | None, ...]  # None is the learner
    guest: int  # a number for the critic to tell guests apart
    share: float


def lineups(recipe: Recipe, past: PastSelves) -> list[Lineup]:
    """Self-play first. Raises if a guest cannot be loaded, or cannot play at these tables."""
    mix, players = recipe.mix, recipe.rules.players

    def members(setting: str, spec: str) -> tuple[Agent, ...]:
        if spec.lower() == PAST:
            return past, past
        with _blaming(setting, f"; a guest may also be a run's folder, or {PAST!r}"):
            guest = load_opponent(spec)
        if isinstance(guest, Team) and setting == "mix.partners":
            raise GuinoteError(f"a partner takes one seat: list each of {spec} in mix.partners")
        agents = members_of(guest, recipe.rules)
        for rules in dict.fromkeys(recipe.tables()):
            _try_out(agents, rules)
        return agents[0], agents[-1]

    found = [Lineup((None,) * players, 0, 1 - mix.opponent_share - mix.partner_share)]
    for spec in mix.opponents:
        first, second = members("mix.opponents", spec)
        seats = (None, first, None, second)[:players]
        found.append(Lineup(seats, len(found) - 1, mix.opponent_share / len(mix.opponents)))
    for spec in mix.partners:
        seats = (None, None, members("mix.partners", spec)[0], None)
        found.append(Lineup(seats, len(found) - 1, mix.partner_share / len(mix.partners)))
    return found


def fingerprints(recipe: Recipe) -> list[str]:
    """What decides the play in each guest's seat, wherever its files lie."""
    seated = lineups(recipe, PastSelves(recipe.rules.players))
    return [_fingerprint(each) for lineup in seated for each in lineup.seats if each is not None]


def _fingerprint(agent: Agent) -> str:
    if isinstance(agent, CompiledPolicy):
        return f"weights {digest_of(agent.weights)[:16]}, playing {agent.metadata['plays']}"
    if isinstance(agent, CompiledAgent):
        name = agent.name
        for path, digest in agent.files().items():
            name = name.replace(path, digest[:16])
        return name
    return f"{type(agent).__module__}:{type(agent).__name__}"


@contextmanager
def _blaming(setting: str, hint: str) -> Iterator[None]:
    try:
        yield
    except GuinoteError as error:
        raise GuinoteError(f"{setting}: {error}{hint}") from None


def _run_at(spec: str) -> Checkpoint | None:
    path = typed_path(spec)
    return Checkpoint.read(path) if os.path.exists(path) and is_run(path) else None  # noqa: PTH110


def load_opponent(spec: str) -> Agent:
    """Any agent's spec, or a run, whose last checkpoint then plays."""
    return _agent_of(spec, _run_at(spec))


def _agent_of(spec: str, run: Checkpoint | None) -> Agent:
    return CompiledPolicy(*run.policy(), spec, 0) if run else load(spec, 0)


def _try_out(agents: tuple[Agent, ...], rules: Rules) -> None:
    for agent in agents:
        if isinstance(agent, CompiledAgent):
            agent.check_views(Views([Game(rules, 0).view(0)]))


def starting_weights(recipe: Recipe) -> Arrays:
    """The model's tensors that `start` gives: a run's actor and critic, or a policy's actor."""
    if recipe.start is None:
        return {}
    with _blaming("start", "; start takes a run's folder or a policy file"):
        run = _run_at(recipe.start)
        agent = _agent_of(recipe.start, run)
    if not isinstance(agent, AnyPolicy):
        raise GuinoteError(f"start must be a run or a policy, and {recipe.start} has no weights")
    agent = agent.for_players(recipe.rules.players)
    sizes = recipe.network
    wanted = {"players": recipe.rules.players, "width": sizes.width, "blocks": sizes.blocks}
    for name, value in wanted.items():
        if agent.metadata[name] != value:
            section = "rules" if name == "players" else "network"
            raise GuinoteError(
                f"to start from {recipe.start}, set {section}.{name} = {agent.metadata[name]}"
            )
    if run and run.recipe.network == sizes:
        return run.part("model.")
    return {f"actor.{name}": array for name, array in agent.weights.items()}
