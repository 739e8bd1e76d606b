"""Many episodes at once, with agents in some or all of the seats."""

import copy
from collections.abc import Sequence

import numpy as np

from guinote_env.engine import rows as row_kernels
from guinote_env.engine import seated
from guinote_env.engine.episode import EPISODE
from guinote_env.engine.state import NONE, Ints, States, new_states
from guinote_env.game.agent import Agent
from guinote_env.game.hand import Game, View
from guinote_env.game.rules import Rules, blank_states
from guinote_env.game.views import Views
from guinote_env.records.contents import Notes
from guinote_env.records.record import Record
from guinote_env.support.errors import GuinoteError, IllegalAction, brief
from guinote_env.text.names import action_number
from guinote_env.text.refusal import refusal


class Episodes:
    """The Gymnasium environments and the arena both play through this.

    An episode has two unrelated keys: one for its deals, one for the seeds that agents are given.
    """

    def __init__(
        self,
        rules: Rules,
        size: int,
        agents: Sequence[Agent | None],
        *,
        matches: bool,
        keeps_hands: bool = False,
    ) -> None:
        self._rules = rules
        self.states = blank_states(rules, size)
        self.results = np.zeros(size, EPISODE)
        self.results["is_match"] = matches
        self.agent_keys = np.zeros(size, np.int64)
        self._last_finished = blank_states(rules, size if keeps_hands else 0)
        self._kept: list[list[Game]] = [[] for _ in self._last_finished]
        self._kept_counts = np.zeros(len(self._kept), np.int32)
        self._agents = [
            (agent, sum(1 << seat for seat, other in enumerate(agents) if other is agent))
            for agent in {id(agent): agent for agent in agents if agent is not None}.values()
        ]
        self._agent_seats = sum(seats for _, seats in self._agents)
        # For agents that have only `act`: by row and seat, the hand's number and its own copy.
        self._copies: dict[int, dict[int, tuple[int, Agent]]] = {}

    def start(self, rows: Ints, keys: Ints, agent_keys: Ints) -> None:
        seated.start_rows(self.states, self.results, rows, keys)
        self.agent_keys[rows] = agent_keys
        self._forget(rows)

    def start_next(self, rows: Ints) -> None:
        seated.restart_rows(self.states, self.results, self.agent_keys, rows)
        self._forget(rows)

    def _forget(self, rows: Ints) -> None:
        for row in rows.tolist() if self._copies or self._kept else ():
            self._copies.pop(row, None)
            if self._kept:
                self._kept[row], self._kept_counts[row] = [], 0

    def _keep_finished(self) -> None:
        """No kernel finishes two hands of one row, since a first lead is never forced."""
        if self._kept:
            for row in np.flatnonzero(self.results["hands"] != self._kept_counts).tolist():
                self._kept[row].append(Game._of(self._last_finished, row, self._rules))
                self._kept_counts[row] += 1

    def record(self, row: int, players: Sequence[str], notes: Notes | None = None) -> Record:
        """Of the episode in this row. It needs `keeps_hands`."""
        current = Game._of(self.states, row, self._rules)
        games = self._kept[row] + ([] if current.to_move is None else [current])
        return Record._of(games, bool(self.results["is_match"][row]), None, players, notes)

    def check(self, rows: Ints, actions: Ints, culprit: str) -> None:
        """Raise if any action is illegal. `culprit` starts the message, and may name the {row}."""
        index = seated.first_refused(self.states, rows, actions)
        if index != NONE:
            row = int(rows[index])
            raise refusal(self.states, row, int(actions[index]), culprit.format(row=row))

    def apply(self, rows: Ints, actions: Ints) -> None:
        seated.apply_turns(self.states, self.results, self._last_finished, rows, actions)
        self._keep_finished()

    def advance(self, skip_forced_of: int = 0) -> None:
        """Let the agents play until each episode is over or waits for a seat that has none.

        `skip_forced_of` is a set of such seats whose forced turns are played for them.
        """
        rows, seeds = np.empty((2, len(self.states)), np.int64)
        turns = self.states, self.results, self._last_finished, self.agent_keys
        while True:
            if skip_forced_of:
                seated.collect_turns(*turns, skip_forced_of, True, rows, seeds)
                self._keep_finished()
            if not seated.count_waiting(self.states, self.results, self._agent_seats):
                return
            for agent, seats in self._agents:
                # A stateless agent loses nothing by missing a forced turn.
                is_stateless = hasattr(agent, "act_batch")
                found = seated.collect_turns(*turns, seats, is_stateless, rows, seeds)
                self._keep_finished()
                if found:
                    self._play(agent, rows[:found], seeds[:found].copy())

    def _play(self, agent: Agent, rows: Ints, seeds: Ints) -> None:
        erased = new_states(len(rows))
        row_kernels.erase_rows(self.states, rows, erased)
        views = Views._of(erased)
        if hasattr(agent, "act_batch"):
            choices = agent.act_batch(views, seeds)
        else:
            choices = self._act_one_by_one(agent, rows, erased, seeds)
        self.apply(rows, checked_choices(agent, views, choices))

    def _act_one_by_one(
        self, agent: Agent, rows: Ints, erased: States, seeds: Ints
    ) -> list[str | int]:
        choices = []
        for index, row in enumerate(rows.tolist()):
            view = View._of(erased, index)
            copies, hand = self._copies.setdefault(row, {}), self.results["hands"][row]
            if view.seat not in copies or copies[view.seat][0] != hand:
                copies[view.seat] = hand, fresh_copy(agent, int(seeds[index]))
            choices.append(copies[view.seat][1].act(view))
        return choices


def checked_choices(agent: Agent, views: Views, choices: Sequence[str | int]) -> Ints:
    """The numbers of an agent's actions. Raises unless there is a legal one for each view."""
    culprit = f"{type(agent).__name__} chose an illegal action: "
    if isinstance(choices, str) or not hasattr(choices, "__len__") or len(choices) != len(views):
        raise GuinoteError(
            f"act_batch must return one action for each of its {len(views)} views,"
            f" not {brief(choices)}"
        )
    if isinstance(choices, np.ndarray) and choices.dtype.kind in "iu" and choices.ndim == 1:
        numbers = choices.astype(np.int64)
    else:
        numbers = np.empty(len(views), np.int64)
        for row, choice in enumerate(choices):
            try:
                numbers[row] = action_number(choice)
            except IllegalAction:
                raise refusal(views._states, row, choice, culprit) from None
    row = seated.first_refused(views._states, np.arange(len(views)), numbers)
    if row != NONE:
        raise refusal(views._states, row, int(numbers[row]), culprit)
    return numbers


def fresh_copy(agent: Agent, seed: int) -> Agent:
    try:
        twin = copy.deepcopy(agent)
    except TypeError as error:
        raise GuinoteError(
            f"{type(agent).__name__} is copied for each seat of each hand, but {error}:"
            " give it a __deepcopy__ that shares that part, or an act_batch"
        ) from error
    if hasattr(twin, "reset"):
        twin.reset(seed % 2**32)  # what every library's generator accepts
    return twin
