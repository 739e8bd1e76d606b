"""What an agent is, and the random one that the environments seat by default."""

from abc import ABC, abstractmethod
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from guinote_env.engine.chance import derive
from guinote_env.engine.random_play import random_actions
from guinote_env.engine.state import Ints
from guinote_env.game.hand import View
from guinote_env.game.views import Views
from guinote_env.support.errors import GuinoteError, brief, of_type, printable
from guinote_env.support.seeds import key_from
from guinote_env.text.names import ACTION_NAMES


@runtime_checkable
class Agent(Protocol):
    """A player: any object with the method `act`. It need not derive from this class.

    docs/agents.md describes the optional methods `reset`, `act_batch` and `probabilities`.

    Examples:
        >>> from guinote_env import Agent
        >>> class FirstCard:
        ...     def act(self, view):
        ...         return view.legal_actions[0]
        >>> isinstance(FirstCard(), Agent)
        True
    """

    def act(self, view: View) -> str | int:
        """Choose an action.

        Args:
            view: All that the seat to move knows.

        Returns:
            The name or number of one of `view.legal_actions`.
        """


def check_agent(name: str, agent: Any) -> Agent:
    if isinstance(agent, type):
        raise GuinoteError(f"{name} is a class: pass an instance, like {agent.__name__}()")
    if not callable(getattr(agent, "act", None)):
        raise GuinoteError(
            f"{name} must have a method act(view), which {brief(agent)} lacks:"
            " for a built-in agent, pass a spec like 'heuristic'"
        )
    return agent


def agent_name(agent: Agent) -> str:
    return str(getattr(agent, "name", f"{type(agent).__module__}:{type(agent).__name__}"))


class CompiledAgent(ABC):
    """An agent of this project. Its choices are a kernel of views and seeds, safe in threads."""

    name: str
    is_slow = False  # the arena then hands out deals in small shares

    def __init__(self, seed: int | None = None) -> None:
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        self._key = key_from(seed)

    def act(self, view: View) -> str:
        if not isinstance(view, View):
            raise GuinoteError(f"act takes game.view(seat), not {brief(view)}")
        self._key = derive(self._key, -2)
        return ACTION_NAMES[self.act_batch(Views._of(view._state), [self._key])[0]]

    def act_batch(self, views: Views, seeds: ArrayLike) -> Ints:
        of_type("views", views, Views, "like Views([view])")
        keys = np.asarray(seeds)
        if keys.shape != (len(views),) or (keys.dtype.kind not in "iu" and keys.size):
            raise GuinoteError(f"act_batch needs one whole seed for each of its {len(views)} views")
        self.check_views(views)
        return self.choose_unchecked(views, keys.astype(np.int64))

    def files(self) -> dict[str, str]:
        """The SHA-256 of each file that decides its play."""
        return {}

    def users_objects(self) -> tuple[object, ...]:
        """The agents and modules of a user's that it plays by."""
        return ()

    def check_views(self, views: Views) -> None:
        if not views._states["legal"].all():
            raise GuinoteError("it is not this seat's turn: pass game.view(game.to_move)")

    @abstractmethod
    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints: ...

    def __repr__(self) -> str:
        return f"<agent {printable(self.name)}>"


def users_objects(agent: Agent) -> tuple[object, ...]:
    """Whatever runs a user's code when this agent plays."""
    return agent.users_objects() if isinstance(agent, CompiledAgent) else (agent,)


class RandomAgent(CompiledAgent):
    """Any legal card, uniformly. It announces whatever it can, and declares at 101."""

    name = "random-v1"

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        return random_actions(views._states, seeds)
