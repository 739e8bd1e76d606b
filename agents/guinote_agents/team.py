"""Two different agents as partners."""

from collections.abc import Sequence

from guinote_env import Agent, GuinoteError, Rules, View
from guinote_env.engine.chance import derive


class Team:
    """The first member sits in seat 0 or 1, and the second in seat 2 or 3."""

    def __init__(self, members: Sequence[Agent], specs: Sequence[str]) -> None:
        self.members, self.specs = tuple(members), tuple(specs)

    def reset(self, seed: int) -> None:
        for index, member in enumerate(self.members):
            if hasattr(member, "reset"):
                member.reset(derive(seed, index) % 2**32)

    def act(self, view: View) -> str | int:
        return members_of(self, view.rules)[view.seat // 2].act(view)


def members_of(agent: Agent, rules: Rules) -> tuple[Agent, ...]:
    """Who sits in each of a side's seats."""
    if not isinstance(agent, Team):
        return (agent,) * (rules.players // 2)
    if rules.players == 2:
        raise GuinoteError("partners joined by '+' need 4 players: name a single agent")
    return agent.members
