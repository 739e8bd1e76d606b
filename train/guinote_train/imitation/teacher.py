"""An agent as a source of decisions to copy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from guinote_agents.policy.shipped import AnyPolicy
from guinote_env import Agent, Batch, Rules, Views
from guinote_env.lowlevel import ACTIONS, derive, derive_range
from guinote_train.imitation.records import holds_records
from guinote_train.networks.interface import Arrays
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.selfplay.env import training_rules
from guinote_train.selfplay.frozen import FrozenAgent
from guinote_train.selfplay.opponents import fingerprint, seated


class Teacher:
    """It plays every seat of one worker's hands."""

    def __init__(self, agent: Agent, players: int) -> None:
        self._policy = agent.for_players(players) if isinstance(agent, AnyPolicy) else None
        self._agent = FrozenAgent(agent)

    def advise(self, views: Views, key: int) -> Arrays:
        """The `action` that it takes in each hand, and the `target_policy` to learn."""
        if self._policy is None:
            rows = np.arange(len(views))
            actions = self._agent.choose(views, rows, derive_range(key, 0, len(rows)))
            return {"action": actions, "target_policy": np.eye(ACTIONS, dtype=np.float32)[actions]}
        # Probabilities teach more than a choice does, and drawing from them varies the hands.
        probabilities = self._policy.batch_probabilities(views)
        noise = np.random.default_rng(key).standard_exponential(probabilities.shape, np.float32)
        actions = (probabilities / (noise + 1e-20)).argmax(axis=1)
        return {"action": actions, "target_policy": probabilities}

    def forget(self, done: NDArray[np.bool_]) -> None:
        self._agent.forget(done)


def teacher_fingerprints(run: Checkpoint, spec: str) -> list[str]:
    """What decides its play. Records have none."""
    return [] if holds_records(spec) else [fingerprint(seated(run, "teacher", spec)[0])]


def whole_hands(agent: Agent, tables: Sequence[Rules], hands: int, key: int) -> Arrays:
    """The agent's decisions in so many hands of self-play."""
    rules = training_rules(tables)
    batch = Batch(rules, hands, key, skip_forced=True, autoreset=False, history=True, threads=1)
    step, player, turns = batch.observe(), FrozenAgent(agent), []
    while (rows := np.flatnonzero(~step.done)).size:
        key = derive(key, -1)
        actions = player.choose(batch.views(rows), rows, derive_range(key, 0, len(rows)))
        seen = {
            name: getattr(step, name)[rows] for name in ("observation", "action_mask", "history")
        }
        turns.append(seen | {"action": actions})
        step = batch.step(actions, rows=rows)
    return {name: np.concatenate([turn[name] for turn in turns]) for name in turns[0]}
