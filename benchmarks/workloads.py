"""One measurement in a process of its own: `python -m benchmarks.workloads NAME [ARGUMENT ...]`.

Play is random and legal throughout. Rates are steps a second.
"""

import random
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
import psutil

from guinote_env import Batch

WARM_UP_SECONDS, ROUNDS, ROUND_SECONDS = 0.5, 20, 0.2


def rate(work: Callable[[], tuple[int, float]]) -> float:
    """The best round, since a busy host only slows one. `work` gives steps and seconds."""

    def run_for(duration: float) -> float:
        steps, seconds, end = 0, 0.0, time.perf_counter() + duration
        while time.perf_counter() < end:
            more_steps, more_seconds = work()
            steps, seconds = steps + more_steps, seconds + more_seconds
        return steps / seconds

    work()
    run_for(WARM_UP_SECONDS)
    return max(run_for(ROUND_SECONDS) for _ in range(ROUNDS))


def timed(work: Callable[[], int]) -> Callable[[], tuple[int, float]]:
    def run() -> tuple[int, float]:
        start = time.perf_counter()
        return work(), time.perf_counter() - start

    return run


def batch(size: int, threads: int) -> float:
    hands = Batch(size=size, seed=0, threads=threads)
    out = hands.observe()

    def step() -> int:
        hands.step(hands.random_actions(), out=out)
        return size

    for _ in range(100):  # until the hands are out of step with each other
        step()
    return rate(timed(step))


def batch_memory(size: int) -> float:
    """Resident bytes for each hand, with every array of a step but observation and mask."""

    def played(size: int) -> tuple[Batch, Any]:
        hands = Batch(size=size, seed=0, threads=1)
        return hands, hands.step(hands.random_actions())

    played(1)
    before = (process := psutil.Process()).memory_info().rss
    _hands, step = played(size)
    grown = process.memory_info().rss - before
    return (grown - step.observation.nbytes - step.action_mask.nbytes) / size


def open_spiel(name: str) -> float:
    """Only players' moves count as steps, so dealing is left out of the time."""
    import pyspiel

    game = pyspiel.load_game(name)
    has_observation = game.get_type().provides_observation_tensor
    tensor = "observation_tensor" if has_observation else "information_state_tensor"

    def hand() -> tuple[int, float]:
        state, steps = game.new_initial_state(), 0
        while state.is_chance_node():
            state.apply_action(random.choice(state.legal_actions()))
        observe, start = getattr(state, tensor), time.perf_counter()
        while not state.is_terminal():
            if not state.is_chance_node():
                observe()
                state.legal_actions_mask()
                steps += 1
            state.apply_action(random.choice(state.legal_actions()))
        return steps, time.perf_counter() - start

    return rate(hand)


def pgx_leduc(size: int) -> float:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("leduc_holdem")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    def advance(state: Any, key: Any) -> tuple[Any, Any]:
        key, for_actions, for_deals = jax.random.split(key, 3)
        actions = jax.random.categorical(for_actions, jax.numpy.log(state.legal_action_mask))
        return step_all(state, actions, jax.random.split(for_deals, size)), key

    compiled, key = jax.jit(advance), jax.random.PRNGKey(0)
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, size)), key

    def step() -> int:
        nonlocal carried
        carried = jax.block_until_ready(compiled(*carried))
        return size

    return rate(timed(step))


def gymnasium_vector(mode: str, size: int) -> float:
    envs = gymnasium.make_vec("guinote_env:Guinote-v0", size, mode)
    observation, _ = envs.reset(seed=0)
    rng = np.random.default_rng(0)

    def step() -> tuple[int, float]:
        nonlocal observation
        actions = (observation["action_mask"] * (1 + rng.random((size, 56), np.float32))).argmax(1)
        start = time.perf_counter()
        observation, *_ = envs.step(actions)
        return size, time.perf_counter() - start

    for _ in range(40):  # until the episodes are out of step with each other
        step()
    return rate(step)


def pettingzoo_loop(name: str) -> float:
    """Episodes are chosen first, then replayed under the clock, resets included."""
    env = pettingzoo.make("aec", name)
    episodes: list[list[int | None]] = [[] for _ in range(100)]
    for seed, actions in enumerate(episodes):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            observation, _, is_over, *_ = env.last()
            legal = np.flatnonzero(observation["action_mask"]).tolist()
            actions.append(None if is_over else random.choice(legal))
            env.step(actions[-1])

    def replay() -> int:
        for seed, actions in enumerate(episodes):
            env.reset(seed=seed)
            for action in actions:
                env.last()
                env.step(action)
        return sum(map(len, episodes))

    return rate(timed(replay))


if __name__ == "__main__":
    random.seed(0)
    workload, *arguments = sys.argv[1:]
    print(globals()[workload](*(int(each) if each.isdigit() else each for each in arguments)))
