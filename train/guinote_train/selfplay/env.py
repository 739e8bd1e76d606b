"""The environment as the learner meets it: one real choice after another, as tensors."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from guinote_agents.bots import HeuristicAgent
from guinote_env import Agent, Batch, Rules, Snapshot
from guinote_env.game.agent import RandomAgent
from guinote_env.lowlevel import MAX_SEATS, Bytes
from guinote_train.kernels.selfplay import FIRST_FROZEN, HEURISTIC, LEARNER, RANDOM, WAIT
from guinote_train.learning.rollout import sample_actions
from guinote_train.networks.devices import Device
from guinote_train.networks.interface import LINEUP_SIZE, POOL_BITS, Tensors
from guinote_train.selfplay.hands import Hands, check_device
from guinote_train.selfplay.players import NetworkPlayer, Player, player_for

POINTS_PER_UNIT = 100
_BOTS: dict[type, int] = {HeuristicAgent: HEURISTIC, RandomAgent: RANDOM}
# Turns of frozen networks after each of the learner's, where the host may not ask how many are due.
_FROZEN_TURNS = 2
# The critic's code for each agent of the pool: one bit for the first eight, and then more.
_POOL_CODES = sorted(range(1, 2**POOL_BITS), key=int.bit_count)


class Lineup(NamedTuple):
    seats: tuple[Agent | None, ...]  # None is the learner
    number: int = 0  # in the pool

    @property
    def is_self_play(self) -> bool:
        return all(seat is None for seat in self.seats)

    def by_mover(self) -> Bytes:
        """The critic's input `lineup`."""
        rows = np.zeros((MAX_SEATS, LINEUP_SIZE), np.int8)
        is_frozen = [seat is not None for seat in self.seats]
        for mover in range(len(self.seats)):
            rows[mover, : len(is_frozen)] = np.roll(is_frozen, -mover)
        if not self.is_self_play:
            code = _POOL_CODES[self.number % len(_POOL_CODES)]
            rows[:, MAX_SEATS:] = [code >> bit & 1 for bit in range(POOL_BITS)]
        return rows


class SelfPlay:
    """Between calls the hands wait for the learner. Rewards are side 0's: outcome, and points.

    If it `is_static`, no method but `begin` waits for the device or has a shape that varies. A few
    hands may then still wait for a frozen network: their `weight` is 0, and their action unused.
    """

    def __init__(
        self,
        start: Snapshot,
        lineups: Sequence[Lineup],
        device: Device,
        *,
        needs: Collection[str] = (),
        teacher: Player | None = None,
        autoreset: bool = True,
    ) -> None:
        """A lineup for each hand. `needs` may name `history`."""
        self._device, self._teacher = device, teacher
        self._frozen: list[tuple[Player, slice, int]] = []  # with its rows and its holder's number
        holders = np.full((len(start), MAX_SEATS), LEARNER, np.int8)
        by_mover, stop = np.empty((len(start), MAX_SEATS, LINEUP_SIZE), np.int8), 0
        for _, run in groupby(lineups, key=id):
            lineup, *others = run
            rows = slice(stop, stop := stop + 1 + len(others))
            holders[rows, : len(lineup.seats)] = self._seat(lineup, rows)
            by_mover[rows] = lineup.by_mover()

        players = [*(each for each, *_ in self._frozen), *([teacher] if teacher else [])]
        self.is_static = device.is_gpu and all(isinstance(each, NetworkPlayer) for each in players)
        history = "history" in needs or any("history" in each.needs for each in players)
        if device.engine.type != "cpu":
            check_device(device.engine)
        self.hands = Hands(start, holders, device.engine, history, autoreset)
        self._by_mover = torch.tensor(by_mover, device=device.engine)
        self._rows = torch.arange(len(start), device=device.engine)
        # The actor cannot see who else is at the table, so frozen agents would bias its chance of
        # winning. That learns from self-play alone, if there is any.
        is_self_play = (holders == LEARNER).all(axis=1)
        self._self_play = torch.tensor(is_self_play | ~is_self_play.any(), device=device.engine)

    def _seat(self, lineup: Lineup, rows: slice) -> list[int]:
        """Each seat's holder. An agent with two seats is asked once for both."""
        holders = {id(None): LEARNER}
        for seat, agent in enumerate(lineup.seats):
            if agent is not None and id(agent) not in holders:
                holder = holders[id(agent)] = _BOTS.get(type(agent), FIRST_FROZEN + seat)
                if holder >= FIRST_FROZEN:
                    player = player_for(agent, len(lineup.seats), self._device)
                    self._frozen.append((player, rows, holder))
        return [holders[id(agent)] for agent in lineup.seats]

    def __len__(self) -> int:
        return len(self.hands)

    def begin(self, key: int) -> None:
        """`key` decides every chance from here on, apart from the deals."""
        self.hands.begin(key)
        self._play_frozen_seats()

    def observe(self) -> Tensors:
        """The decisions that wait. They are good until the next step."""
        hands = self.hands
        seen = hands.seen() | {
            "lineup": self._by_mover[self._rows, hands.mover],
            "sign": 1.0 - 2 * (hands.mover % 2),
            "self_play": self._self_play,
            "weight": (hands.holder == LEARNER).float(),
            "action_noise": hands.noise(0),
            "noise": hands.noise(1),
        }
        return self._delivered(seen)

    def advice(self) -> Tensors:
        """What the teacher would do, if there is one. Ask once a turn: it may keep notes."""
        if self._teacher is None:
            return {}
        policy = self._teacher.policy(self.hands, slice(0, len(self)), self.hands.holder == LEARNER)
        return self._delivered({"teacher_policy": policy})

    def step(self, actions: Tensor) -> Tensors:
        """A new hand scores nothing before the learner's first card, so rewards never mix."""
        hands = self.hands
        hands.rewards.zero_()
        hands.done.zero_()
        hands.play(torch.where(hands.holder == LEARNER, actions.to(hands.device), WAIT))
        if not self.is_static:
            self._play_frozen_seats()
        elif self._frozen:
            for _ in range(_FROZEN_TURNS):
                self._play_frozen_turn()
        outcome, points = hands.rewards.unbind(dim=1)
        rewards = torch.stack([outcome, points / POINTS_PER_UNIT], dim=1)
        return self._delivered({"rewards": rewards, "done": hands.done})

    def _play_frozen_seats(self) -> None:
        while self._frozen and (self.hands.holder >= FIRST_FROZEN).any():
            self._play_frozen_turn()

    @torch.no_grad()
    def _play_frozen_turn(self) -> None:
        hands = self.hands
        actions, noise = torch.full_like(hands.mover, WAIT), hands.noise(0)
        for player, rows, holder in self._frozen:
            is_asked, mask = hands.holder[rows] == holder, hands.seen(rows)["action_mask"]
            chosen = sample_actions(player.policy(hands, rows, is_asked), mask, noise[rows])
            actions[rows] = torch.where(is_asked, chosen, actions[rows])
        hands.play(actions)

    def _delivered(self, tensors: Tensors) -> Tensors:
        return {name: each.to(self._device.networks) for name, each in tensors.items()}


def deal(tables: Sequence[Rules], size: int, key: int) -> Snapshot:
    """A policy declares exactly at 101, so that is left to the engine: it is nothing to learn."""
    rules = [replace(each, auto_declare=True) for each in tables]
    return Batch(rules, size, key, threads=1).snapshot()
