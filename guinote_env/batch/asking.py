"""Asking agents for actions. Whatever goes wrong names the agent and the turn."""

import copy
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeAlias

import numpy as np

from guinote_env.batch.generators import reseed
from guinote_env.engine import seated, single
from guinote_env.engine.state import NONE, Ints, States
from guinote_env.game.agent import Agent, CompiledAgent, agent_name
from guinote_env.game.views import Views
from guinote_env.support.errors import GuinoteError, IllegalAction, brief
from guinote_env.support.users_code import users_code
from guinote_env.text.names import action_number
from guinote_env.text.refusal import refusal

Place: TypeAlias = Callable[[int], str]  # words for where a view is from, by its index


def turn_of(states: States, row: int) -> str:
    """Turns count from 0, as in a record's decisions."""
    turn = len(single.chosen_actions(states[row : row + 1]))
    return f"turn {turn}, seat {states['mover'][row]}"


def blaming_agent(
    agent: Agent, method: str, place: Callable[[], str] | None = None
) -> AbstractContextManager[None]:
    """Around a call of that method. Built-in agents word their own errors."""
    if isinstance(agent, CompiledAgent):
        return nullcontext()
    return users_code(
        lambda: f"{f'{place()}: ' if place else ''}{agent_name(agent)} failed in {method}"
    )


def batch_choices(agent: Any, views: Views, seeds: Ints, place: Place | None = None) -> Ints:
    """From an agent that has `act_batch`."""
    place = place or (lambda index: turn_of(views._states, index))
    with blaming_agent(agent, "act_batch", lambda: f"a batch of {len(views)} from {place(0)}"):
        choices = agent.act_batch(views, seeds)
    return checked_choices(agent, views, choices, place)


def checked_choices(agent: Agent, views: Views, choices: Sequence[str | int], place: Place) -> Ints:
    """The numbers of an agent's actions. Raises unless there is a legal one for each view."""

    def illegal(index: int, choice: str | int) -> IllegalAction:
        culprit = f"{place(index)}: {agent_name(agent)} chose an illegal action: "
        return refusal(views._states, index, choice, culprit)

    if _length(choices) != len(views):
        raise GuinoteError(
            f"{place(0)}: {agent_name(agent)}'s act_batch must return one action for each of its"
            f" {len(views)} views, not {brief(choices)}"
        )
    if isinstance(choices, np.ndarray) and choices.dtype.kind in "iu" and choices.ndim == 1:
        numbers = choices.astype(np.int64)
    else:
        numbers = np.empty(len(views), np.int64)
        for index, choice in enumerate(choices):
            try:
                numbers[index] = action_number(choice)
            except IllegalAction:
                raise illegal(index, choice) from None
    index = seated.first_refused(views._states, np.arange(len(views)), numbers)
    if index != NONE:
        raise illegal(index, int(numbers[index]))
    return numbers


def _length(choices: Any) -> int | None:
    """None for what has no rows in order."""
    try:
        return None if isinstance(choices, str | set | dict) else len(choices)
    except TypeError:
        return None


def fresh_copy(agent: Agent, seed: int, place: Callable[[], str] | None = None) -> Agent:
    """For one seat of one hand. All its chances follow from the seed."""
    copies: dict[int, Any] = {}
    try:
        with blaming_agent(agent, "__deepcopy__", place):
            twin = copy.deepcopy(agent, copies)
    except GuinoteError as error:
        if not isinstance(error.__cause__, TypeError):
            raise
        raise GuinoteError(
            f"{agent_name(agent)} is copied for each seat of each hand, but {error.__cause__}:"
            " give it a __deepcopy__ that shares that part, or an act_batch"
        ) from error.__cause__
    with blaming_agent(agent, "reset", place):
        reseed(_new_parts(agent, twin, copies), seed)
        if hasattr(twin, "reset"):
            twin.reset(seed % 2**32)  # what every library's generator accepts
    return twin


def _new_parts(agent: Agent, twin: Agent, copies: dict[int, Any]) -> list[Any]:
    """What the twin does not share. A `__deepcopy__` may make attributes that `copies` lacks."""
    shared = {*copies, *map(id, getattr(agent, "__dict__", {}).values())}
    parts = *copies.values(), *getattr(twin, "__dict__", {}).values()
    return [each for each in parts if id(each) not in shared]
