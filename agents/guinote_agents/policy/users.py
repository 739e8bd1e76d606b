"""A user's torch module, or an agent of theirs with `probabilities`, as a policy."""

import math
import pkgutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from threading import RLock
from typing import Any, Protocol, TypeGuard

import numpy as np

from guinote_agents.kernels.inference import WINNING
from guinote_agents.policy.agent import OUTPUTS, Policy
from guinote_agents.policy.any_table import AnyTablePolicy
from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.tensor_file import release
from guinote_env import ACTION_NAMES, GuinoteError, View, Views
from guinote_env.batch.asking import blaming_agent, fresh_copy, turn_of
from guinote_env.game.rules import ALL_DECKS, DECKS, PLAYERS
from guinote_env.lowlevel import Floats, state_of
from guinote_env.support.errors import brief, one_of
from guinote_env.text.names import action_number

# Only the trainer imports torch, and this package lies below it.
_TORCH_SIDE = "guinote_train.networks.agent"
_NEVER = -1e4  # the logit of probability 0, which must be finite
_ONE_AT_A_TIME = RLock()  # reviews run in threads, which a user's agent need not expect


class TorchModule(Protocol):
    def named_parameters(self) -> Any: ...

    def state_dict(self) -> Any: ...


class HasProbabilities(Protocol):
    def probabilities(self, view: View) -> Mapping[Any, float]: ...


def is_module(value: object) -> TypeGuard[TorchModule]:
    """Or a class of them. It does not import torch."""
    return hasattr(value, "named_parameters")


class UsersPolicy(AnyTablePolicy):
    def __init__(
        self, source: object, name: str, kind: str, make: Callable[[PolicyHeader], Policy]
    ) -> None:
        """`make` gives the policy that asks `source` at one table. `kind` is for its header."""
        super().__init__(0)
        self._source, self.name = source, name
        fields: dict[str, Any] = {"architecture": kind, "plays": "best"}
        fields |= {"origin": {"release": release()}}
        tables = [{"players": 2, "decks": list(ALL_DECKS)}, {"players": 4, "decks": list(DECKS)}]
        headers = [PolicyHeader.model_validate(fields | each) for each in tables]
        self._policies: dict[int, Policy] = {each.players: make(each) for each in headers}

    def for_players(self, players: int) -> Policy:
        return self._policies[one_of("players", players, PLAYERS)]

    def users_objects(self) -> tuple[object, ...]:
        return (self._source,)


def module_policy(module: TorchModule, spec: str | None) -> UsersPolicy:
    return pkgutil.resolve_name(f"{_TORCH_SIDE}:module_policy")(module, spec)


def new_module(make: Callable[[], TorchModule]) -> TorchModule:
    return pkgutil.resolve_name(f"{_TORCH_SIDE}:new_module")(make)


def agents_policy(agent: HasProbabilities, name: str) -> UsersPolicy:
    return UsersPolicy(agent, name, "probabilities", partial(_Asker, agent=agent, name=name))


class _Asker(Policy):
    reads_history = True

    def __init__(self, header: PolicyHeader, agent: Any, name: str) -> None:
        super().__init__(header, name, 0)
        self._agent = agent

    def logits(self, views: Views) -> Floats:
        if hasattr(self._agent, "act_batch"):  # as in the arena, such an agent is never copied
            with _ONE_AT_A_TIME:
                return self._logits_of(self._agent, views)
        # Notes on one seat's real view must not reach another seat's search.
        return self._logits_of(fresh_copy(self._agent, 0), views)

    def _logits_of(self, agent: Any, views: Views) -> Floats:
        logits = np.full((len(views), OUTPUTS), _NEVER, np.float32)
        logits[:, WINNING] = np.nan
        for row, view in enumerate(views):
            for action, share in ask_probabilities(agent, self.name, view).items():
                logits[row, action] = math.log(share)
        return logits


def ask_probabilities(agent: Any, name: str, view: View) -> dict[int, float]:
    """By action, those above 0."""
    with blaming_agent(agent, "probabilities", partial(turn_of, state_of(view), 0)):
        answer = agent.probabilities(view)
    legal = view.legal_actions
    with suppress(AttributeError, TypeError, ValueError):
        shares = {action_number(key): float(each) for key, each in answer.items() if each != 0}
        if shares and all(
            ACTION_NAMES[action] in legal and 0 < share < math.inf
            for action, share in shares.items()
        ):
            return shares
    raise GuinoteError(
        f"{turn_of(state_of(view), 0)}: {name} gave the probabilities {brief(answer)}:"
        f" return a dict from the legal actions ({', '.join(legal)}) to numbers from 0 to 1,"
        " which are not all 0"
    )
