"""Exact exploitability: what the best reply to an agent wins, with perfect recall."""

from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np

from guinote_agents.arena.duplicate import name_of
from guinote_agents.exact.strategies import Strategy, Weights, strategy_of
from guinote_agents.exact.tree import CHOICES, EMPTY, Tree, tree_of
from guinote_agents.policy.agent import Policy
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.policy.tensor_file import release
from guinote_agents.specs import Entrant, agent_of
from guinote_agents.team import members_of
from guinote_env import Game, GuinoteError, Rules, Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.game.rules import rules_from
from guinote_env.lowlevel import NONE, SMALL_DECK
from guinote_env.support.errors import printable
from guinote_env.support.stopping import in_parts

_VIEWS_AT_ONCE = 1024  # which bounds a large network's memory


@dataclass(frozen=True)
class Exploitability:
    """The result of `exploitability`: the shares of hands that a best response wins.

    Attributes:
        agent: The name of the agent that it answers.
        files: The SHA-256 of each file that decided that agent's play.
        rules: The rules that they play by.
        leading: Its share of the hands in which it leads the first trick.
        following: Its share of the others.
    """

    agent: str
    files: dict[str, str]
    rules: Rules
    leading: float
    following: float
    exact = True

    @property
    def win_rate(self) -> float:
        """Its share of all hands. One half means that the agent plays an equilibrium."""
        return (self.leading + self.following) / 2

    def to_dict(self) -> dict[str, Any]:
        """The figures, as `guinote exploit --json` prints them."""
        return {"exact": True, "win_rate": self.win_rate} | asdict(self) | {"release": release()}

    def __str__(self) -> str:
        return printable(
            f"A best response wins exactly {self.win_rate:.4%} of hands against {self.agent}"
            f" ({self.leading:.2%} leading, {self.following:.2%} following). 50% is an equilibrium."
        )


def exploitability(agent: Entrant, rules: Rules | None = None) -> Exploitability:
    """Work out exactly what the best response to an agent wins in the small game.

    Args:
        agent: An agent, a spec or a torch module. It must be deterministic or have `probabilities`.
            A policy is measured as it plays: by its best action, unless it samples.
        rules: Rules with `players=2` and `deck=8`. By default those, with no house rule.

    Returns:
        The best response's shares of hands.

    Raises:
        GuinoteError: The rules are a full game's, or the agent's choices depend on chance and it
            has no `probabilities`.
    """
    rules = Rules(players=2, deck=SMALL_DECK) if rules is None else rules_from(rules)
    if rules.deck != SMALL_DECK:
        raise GuinoteError(
            f"only the small game can be walked whole: use Rules(players=2, deck={SMALL_DECK}),"
            " or guinote_train.exploit for a lower bound"
        )
    (loaded,) = members_of(agent_of("agent", agent), rules)
    if isinstance(loaded, CompiledAgent):
        loaded.check_views(Views([Game(rules, 0).view(0)]))
    player = loaded.for_players(rules.players) if isinstance(loaded, AnyPolicy) else loaded
    tree, strategy = tree_of(rules), strategy_of(player)
    # A network's inputs count the seats from its own. Any other agent may play by its seat.
    leaders = (0,) if isinstance(player, Policy) else (0, 1)
    plans = [_realisation_plan(tree, strategy, leader) for leader in leaders]
    shares = (fmean(_best_response(tree, plan, role) for plan in plans) for role in range(2))
    files = loaded.files() if isinstance(loaded, CompiledAgent) else {}
    return Exploitability(name_of(loaded, agent), files, rules, *shares)


def _realisation_plan(tree: Tree, strategy: Strategy, leader: int) -> Weights:
    """For each sequence, the chance that the agent makes all its choices.

    The agent is not asked about decisions that its own play never leads to.
    """
    decisions = tree.decisions
    plan = np.zeros(decisions.actions.size + 1)
    plan[EMPTY] = 1
    for depth in range(decisions.depth.max() + 1):
        reached = np.flatnonzero((decisions.depth == depth) & (plan[decisions.parent] > 0))
        for part in in_parts(len(reached), _VIEWS_AT_ONCE):
            rows = reached[part]
            actions = decisions.actions[rows]
            weights = np.take_along_axis(strategy(tree, rows, leader), actions, axis=1)
            weights[actions == NONE] = 0
            chances = weights / weights.sum(axis=1, keepdims=True)
            plan[:EMPTY].reshape(-1, CHOICES)[rows] = plan[decisions.parent[rows], None] * chances
    return plan


def _best_response(tree: Tree, plan: Weights, role: int) -> float:
    """Its share of the hands that it leads (role 0) or follows in."""
    decisions, won = tree.decisions, tree.endings.sequences[tree.endings.winner == role]
    wins = np.zeros(len(plan))  # after each of its sequences, by how likely the agent allows them
    np.add.at(wins, won[:, role], plan[won[:, 1 - role]])
    for depth in range(decisions.depth.max(), -1, -1):
        rows = np.flatnonzero((decisions.depth == depth) & (decisions.mover == role))
        np.add.at(wins, decisions.parent[rows], wins[:EMPTY].reshape(-1, CHOICES)[rows].max(axis=1))
    return float(wins[EMPTY]) / tree.deals
