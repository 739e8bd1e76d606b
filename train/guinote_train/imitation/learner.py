"""PPO's learner with another update, so that a copy is a run like any other."""

from abc import ABC, abstractmethod
from functools import cached_property, partial

import torch
from torch.nn.functional import one_hot

from guinote_env import GuinoteError
from guinote_env.lowlevel import ACTIONS, derive
from guinote_env.support.files import typed_path
from guinote_train.imitation.records import holds_records, read_decisions
from guinote_train.imitation.teacher import Teacher, whole_hands
from guinote_train.imitation.update import agreement, demonstrate, update
from guinote_train.networks.actor_critic import Networks
from guinote_train.networks.interface import Arrays, Tensors
from guinote_train.ppo.learner import Learner
from guinote_train.ppo.process_group import ProcessGroup
from guinote_train.ppo.schedule import Schedule
from guinote_train.ppo.worker import Worker
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.selfplay.opponents import seated

_HELD_OUT_STREAM = 3


class Imitator(Learner, ABC):
    held_out: Tensors

    def work(self, worker: Worker, key: int, schedule: Schedule) -> list[Tensors]:
        return update(worker, self.decisions(worker, key), self.recipe.ppo, schedule)

    @abstractmethod
    def decisions(self, worker: Worker, key: int) -> Tensors:
        """This worker's, for one update."""

    def agreement(self) -> float:
        return agreement(self.actor, self.held_out)

    def columns(self, arrays: Arrays, *names: str) -> Tensors:
        """What the actor reads, with the mask, the action and these too."""
        wanted = {name: torch.from_numpy(arrays[name]) for name in ("action", *names)}
        wanted["action_mask"] = torch.from_numpy(arrays["action_mask"]).bool()
        return self.actor.encode(arrays) | {
            name: column.to(self.actor.device) for name, column in wanted.items()
        }


class AgentImitator(Imitator):
    def __init__(
        self, run: Checkpoint, networks: Networks, threads: int, group: ProcessGroup
    ) -> None:
        super().__init__(run, networks, threads, group)
        self._seated = partial(seated, run, "teacher", str(run.recipe.teacher))
        # Each thread has its own, since a user's agent need not be safe in threads.
        self._teachers = {
            id(worker): Teacher(self._seated()[0], run.recipe.rules.players)
            for worker in self.workers.values()
        }

    def decisions(self, worker: Worker, key: int) -> Tensors:
        return demonstrate(worker, self._teachers[id(worker)], self.recipe.ppo, key)

    @cached_property
    def held_out(self) -> Tensors:  # type: ignore[override]
        recipe, key = self.recipe, derive(self.recipe.seed, _HELD_OUT_STREAM)
        agent = self._seated()[0]
        return self.columns(whole_hands(agent, recipe.tables(), recipe.log.evaluation_deals, key))


class RecordImitator(Imitator):
    def __init__(
        self, run: Checkpoint, networks: Networks, threads: int, group: ProcessGroup
    ) -> None:
        super().__init__(run, networks, threads, group)
        path, players = typed_path(str(run.recipe.teacher)), run.recipe.rules.players
        parts = [
            self.columns(part, "outcome", "held_out")
            for part in read_decisions(path, players, "history" in self.actor.needs)
        ]
        if not parts:
            raise GuinoteError(f"{path} holds no hands of {players} players: change --players")
        columns = {name: torch.cat([part.pop(name) for part in parts]) for name in list(parts[0])}
        is_held_out = columns.pop("held_out")
        if is_held_out.all() or not is_held_out.any():
            raise GuinoteError(
                f"{path} has too few deals to train on some and test on others: record 100 or more"
            )
        self.held_out = {name: column[is_held_out] for name, column in columns.items()}
        self._columns, self._training_rows = columns, (~is_held_out).nonzero()[:, 0]

    def decisions(self, worker: Worker, _key: int) -> Tensors:
        size, rows = len(worker.env) * self.recipe.ppo.turns, self._training_rows
        drawn = torch.randint(len(rows), (size,), generator=worker.generator, device=rows.device)
        decisions = {name: column[rows[drawn]] for name, column in self._columns.items()}
        targets = one_hot(decisions["action"], ACTIONS).float()
        return decisions | {"outcome": decisions["outcome"].float(), "target_policy": targets}


def imitator(run: Checkpoint, networks: Networks, threads: int, group: ProcessGroup) -> Imitator:
    kind = RecordImitator if holds_records(str(run.recipe.teacher)) else AgentImitator
    return kind(run, networks, threads, group)
