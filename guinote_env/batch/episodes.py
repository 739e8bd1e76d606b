"""Many episodes at once, with agents in some or all of the seats."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from guinote_env.batch.asking import (
    batch_choices,
    blaming_agent,
    checked_choices,
    fresh_copy,
    turn_of,
)
from guinote_env.engine import rows as row_kernels
from guinote_env.engine import seated
from guinote_env.engine.episode import EPISODE
from guinote_env.engine.state import NONE, Ints, States, new_states
from guinote_env.game.agent import Agent
from guinote_env.game.hand import Game, View
from guinote_env.game.rules import Rules, blank_states
from guinote_env.game.views import Views
from guinote_env.records.contents import Contents, Notes
from guinote_env.records.record import Record
from guinote_env.support.folders import public_name
from guinote_env.support.stopping import stop_if_asked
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
        noun: str = "environment",
        first: int = 0,
    ) -> None:
        """An error names a row by the `noun`, and by a number that counts from `first`."""
        self._rules, self._noun, self._first = rules, noun, first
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
        names = list(map(public_name, players))
        return Record._of(Contents(games, bool(self.results["is_match"][row]), None, names, notes))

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
            stop_if_asked()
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

        def place(index: int) -> str:
            return self._place(rows[index])

        if hasattr(agent, "act_batch"):
            actions = batch_choices(agent, views, seeds, place)
        else:
            choices = self._act_one_by_one(agent, rows, erased, seeds)
            actions = checked_choices(agent, views, choices, place)
        self.apply(rows, actions)

    def _act_one_by_one(
        self, agent: Agent, rows: Ints, erased: States, seeds: Ints
    ) -> list[str | int]:
        turns, choices = [], list[str | int]()
        for index, row in enumerate(rows.tolist()):
            view = View._of(erased, index)
            copies, hand = self._copies.setdefault(row, {}), self.results["hands"][row]
            if view.seat not in copies or copies[view.seat][0] != hand:
                twin = fresh_copy(agent, int(seeds[index]), partial(self._place, row))
                copies[view.seat] = hand, twin
            turns.append((copies[view.seat][1], view))
        with blaming_agent(agent, "act", lambda: self._place(rows[len(choices)])):
            for twin, view in turns:
                choices.append(twin.act(view))
        return choices

    def _place(self, row: int) -> str:
        hand = f", hand {self.results['hands'][row]}" if self.results["is_match"][row] else ""
        return f"{self._noun} {self._first + row}{hand}, {turn_of(self.states, row)}"
