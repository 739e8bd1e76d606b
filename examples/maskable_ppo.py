"""sb3-contrib's MaskablePPO on the Gymnasium environment, against the random bot.

python maskable_ppo.py sb3.safetensors
guinote eval maskable_ppo:Player:path=sb3.safetensors random --players 2
"""

import argparse

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors.torch import load_model, save_model
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from guinote_env import View, Views


def make_env() -> gymnasium.Env:
    return gymnasium.make("guinote_env:Guinote-v0", players=2, skip_forced=True)


def make_model(seed: int = 0) -> MaskablePPO:
    return MaskablePPO(
        "MultiInputPolicy",
        make_vec_env(make_env, n_envs=64, seed=seed),
        learning_rate=1e-3,
        n_steps=64,
        batch_size=512,
        n_epochs=2,
        gamma=1.0,
        seed=seed,
    )


class Player:
    """The model as an agent. It chooses with masks, as it was trained."""

    def __init__(self, path: str) -> None:
        self.policy = make_model().policy
        load_model(self.policy, path)

    def act(self, view: View) -> int:
        return int(self.act_batch(Views([view]), [0])[0])

    def act_batch(self, views: Views, seeds: ArrayLike) -> NDArray[np.int64]:
        masks = views.action_masks()
        observations = {"observation": views.observations(), "action_mask": masks}
        return self.policy.predict(observations, deterministic=True, action_masks=masks)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("out", help="where the weights go")
    parser.add_argument("--steps", type=int, default=400_000)
    arguments = parser.parse_args()
    save_model(make_model().learn(arguments.steps).policy, arguments.out)
