"""Two different agents as partners."""

from collections.abc import Sequence
from contextlib import suppress

from guinote_env import ACTION_NAMES, Agent, GuinoteError, IllegalAction, Rules, View
from guinote_env.batch.asking import blaming_agent, turn_of
from guinote_env.game.agent import agent_name
from guinote_env.lowlevel import derive, state_of
from guinote_env.text.names import action_number
from guinote_env.text.refusal import refusal


class Team:
    """The first member sits in seat 0 or 1, and the second in seat 2 or 3."""

    def __init__(self, members: Sequence[Agent], specs: Sequence[str]) -> None:
        self.members, self.specs = tuple(members), tuple(specs)
        self.name = "+".join(specs)

    def reset(self, seed: int) -> None:
        for index, member in enumerate(self.members):
            if hasattr(member, "reset"):
                member.reset(derive(seed, index) % 2**32)

    def act(self, view: View) -> str | int:
        return members_of(self, view.rules)[view.seat // 2].act(view)


def choice_of(agent: Agent, view: View, deal: str = "") -> str:
    """The name of the agent's action. Raises if that is illegal, with `deal` before the turn."""

    def place() -> str:
        return deal + turn_of(state_of(view), 0)

    with blaming_agent(agent, "act", place):
        action = agent.act(view)
    with suppress(IllegalAction):
        if (name := ACTION_NAMES[action_number(action)]) in view.legal_actions:
            return name
    culprit = f"{place()}: {agent_name(agent)} chose an illegal action: "
    raise refusal(state_of(view), 0, action, culprit)


def members_of(agent: Agent, rules: Rules) -> tuple[Agent, ...]:
    """Who sits in each of a side's seats."""
    if not isinstance(agent, Team):
        return (agent,) * (rules.players // 2)
    if rules.players == 2:
        raise GuinoteError("partners joined by '+' need 4 players: name a single agent")
    return agent.members
