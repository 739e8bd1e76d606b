"""A policy's move in a position that has no history."""

from typing import Any

from guinote_agents.policy.agent import Policy
from guinote_agents.policy.any_table import AnyTablePolicy
from guinote_agents.positions.position import Position, inputs_from
from guinote_agents.positions.views import views_of
from guinote_env import ACTION_NAMES, Agent, GuinoteError
from guinote_env.game.agent import agent_name


def move_in(position: Position, agent: Agent, seed: int) -> dict[str, Any]:
    """The `action`, and the `probabilities` of the legal ones."""
    policy = agent.for_players(position.players) if isinstance(agent, AnyTablePolicy) else agent
    if not isinstance(policy, Policy) or policy.reads_history:
        raise GuinoteError(
            f"{agent_name(agent)} needs the hand's history, which a position lacks: send a record,"
            " or ask `policy`"
        )
    if set(position.legal) == {"declare"}:  # short of 101, a policy would be left with no action
        return {"action": "declare", "probabilities": {"declare": 1.0}}
    views = views_of(inputs_from(position), position.players)
    action = ACTION_NAMES[policy.act_batch(views, [seed])[0]]
    return {"action": action, "probabilities": policy.probabilities(views[0])}
