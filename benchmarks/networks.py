"""One MLP under this trainer and under MaskablePPO: `python -m benchmarks.networks [--write]`."""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from benchmarks.page import DOCS, machine, publish, table
from benchmarks.strength import won
from guinote_agents import evaluate, load
from guinote_env import Rules, View, Views
from guinote_env.lowlevel import ACTIONS, OBSERVATION_SIZE
from guinote_train import train
from guinote_train.networks.devices import CPU
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.selfplay.env import Lineup, SelfPlay, deal

RULES, WIDTH, DEALS, SEED = Rules(players=2), 128, 2000, 20_261_226
MAX_SECONDS = 900
_EXAMPLES = DOCS.parent / "examples" / "networks"
_MLP_CRITIC = {"network.critic": f"mlp:Mlp:width={WIDTH},outputs=2", "steps": 1_400_000}
_SB3_HANDS, _SB3_STEPS_BETWEEN_TESTS = 512, 2**17


class Point(NamedTuple):
    steps: int
    seconds: float
    agent: Any


def ours(folder: Path, settings: dict[str, Any]) -> Iterator[Point]:
    sys.path.append(str(_EXAMPLES))
    logs = {"log.actors": 20, "log.evaluations": 0}
    train(_EXAMPLES / "mlp.toml", folder, settings=settings | logs)
    for each in Checkpoint.read(folder).actors:
        yield Point(each.steps, each.seconds, folder / "actors" / f"{each.steps}.onnx")


class AgainstHeuristic(VecEnv):
    """The trainer's own batch and reward, so that the environment costs both the same."""

    def __init__(self) -> None:
        lineups = [Lineup((None, load("heuristic", 0)))] * _SB3_HANDS
        self._hands = SelfPlay(deal([RULES], _SB3_HANDS, 0), lineups, CPU)
        self._hands.begin(0)
        self.render_mode = None
        observations = spaces.Box(0, 1, (OBSERVATION_SIZE,), np.int8)
        super().__init__(_SB3_HANDS, observations, spaces.Discrete(ACTIONS))

    def reset(self) -> Any:
        return self._hands.observe()["observation"].numpy().copy()

    def step_async(self, actions: Any) -> None:
        self._results = self._hands.step(torch.from_numpy(actions))

    def step_wait(self) -> Any:
        rewards, done = (self._results[name].numpy() for name in ("rewards", "done"))
        return self.reset(), rewards.sum(axis=1), done.copy(), [{} for _ in done]

    def env_method(self, *_: Any, **__: Any) -> Any:
        return self._hands.observe()["action_mask"].numpy().copy()

    def get_attr(self, *_: Any, **__: Any) -> Any:
        return [None] * _SB3_HANDS

    def set_attr(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError

    def env_is_wrapped(self, *_: Any, **__: Any) -> Any:
        return [False] * _SB3_HANDS

    def close(self) -> None:
        pass


class Sb3Player:
    def __init__(self, model: MaskablePPO) -> None:
        self._policy = model.policy

    def act(self, view: View) -> int:
        return int(self.act_batch(Views([view]), None)[0])

    def act_batch(self, views: Views, _seeds: Any) -> Any:
        masks = views.action_masks()
        return self._policy.predict(views.observations(), deterministic=True, action_masks=masks)[0]


def maskable_ppo() -> Iterator[Point]:
    model = MaskablePPO(
        "MlpPolicy",
        AgainstHeuristic(),
        learning_rate=1.5e-3,
        n_steps=32,
        batch_size=2048,
        n_epochs=2,
        gamma=1.0,
        gae_lambda=0.8,
        ent_coef=0.01,
        policy_kwargs={"net_arch": [WIDTH, WIDTH], "activation_fn": torch.nn.ReLU},
        seed=0,
    )
    seconds = 0.0
    while seconds < MAX_SECONDS:
        start = time.perf_counter()
        model.learn(_SB3_STEPS_BETWEEN_TESTS, reset_num_timesteps=False)
        seconds += time.perf_counter() - start
        yield Point(model.num_timesteps, seconds, Sb3Player(model))


def row(name: str, points: Iterator[Point]) -> list[str]:
    # Declaring is left to the engine, as it was in both trainings.
    rules = Rules(players=2, auto_declare=True)
    for point in points:
        result = evaluate(point.agent, "heuristic", rules, DEALS, SEED, workers=1)
        print(name, f"{point.steps:,} {point.seconds:.0f} s {result.win_rate:.1%}", file=sys.stderr)
        if result.win_rate >= 0.5:
            break
    minutes = f"{'' if result.win_rate >= 0.5 else 'over '}{point.seconds / 60:.1f}"
    return [name, f"{point.steps / point.seconds:,.0f}", minutes, f"{point.steps:,}", won(result)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            row("this one, built-in critic", ours(Path(scratch) / "built-in", {})),
            row("this one, MLP critic", ours(Path(scratch) / "mlp", _MLP_CRITIC)),
            row("MaskablePPO, MLP critic", maskable_ppo()),
        ]
    header = ["trainer", "decisions a second", "minutes to 50%", "decisions", "hands won then"]
    method = (
        f"Two players, `auto_declare`, {DEALS:,} duplicate deals against `heuristic`, with 95%"
        f" intervals; one seed each. {machine('torch', 'sb3_contrib')}"
    )
    publish("networks", f"{table(header, rows)}\n\n{method}")
