"""Proximal policy optimisation, with each thread playing and learning from its own hands.

Networks this small gain nothing from torch's own threads, but two whole workers run twice as fast.
"""

from collections import defaultdict
from concurrent.futures import Executor
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from guinote_env import Snapshot
from guinote_env.engine.chance import derive
from guinote_env.engine.state import Ints
from guinote_train.model import Model
from guinote_train.optimiser import Optimiser
from guinote_train.recipe import Recipe
from guinote_train.rollout import Experience, SelfPlay, self_play_batch

_DEALS_STREAM, _PLAY_STREAM = 0, 1
_SHAPING_ENDS_AT = 0.8


class Gradients(NamedTuple):
    actor: tuple[Tensor, ...]
    critic: tuple[Tensor, ...]
    figures: dict[str, float]


class PPO:
    def __init__(self, recipe: Recipe, threads: int, hands: Snapshot | None = None) -> None:
        self.recipe = recipe
        self.model = Model(recipe)
        self.optimisers = {
            "actor": Optimiser(self.model.actor),
            "critic": Optimiser(self.model.critic),
        }
        self._table = self_play_batch(
            recipe.rules, recipe.ppo.hands, derive(recipe.seed, _DEALS_STREAM)
        )
        if hands is not None:
            self._table.restore(hands)
        self._shares = np.array_split(np.arange(recipe.ppo.hands), threads)
        self._workers = [
            SelfPlay(self.model, recipe.rules, self._table.snapshot(rows)) for rows in self._shares
        ]

    def hands(self) -> Snapshot:
        """All the hands in play."""
        for worker, rows in zip(self._workers, self._shares, strict=True):
            self._table.restore(worker.batch.snapshot(), rows)
        return self._table.snapshot()

    def update(self, number: int, progress: float, pool: Executor) -> dict[str, float]:
        """Play, then learn. All its randomness comes from the recipe's seed and `number`."""
        settings = self.recipe.ppo
        key = derive(derive(self.recipe.seed, _PLAY_STREAM), number)
        rates = settings.lr * (1 - progress), settings.muon_lr * (1 - progress)
        entropy_bonus = settings.entropy + progress * (settings.final_entropy - settings.entropy)
        shaping = settings.shaping * max(0.0, 1 - progress / _SHAPING_ENDS_AT)

        playing = [
            pool.submit(worker.collect, settings.turns, settings.lam, shaping, derive(key, index))
            for index, worker in enumerate(self._workers)
        ]
        experiences = [job.result() for job in playing]

        figures = defaultdict(list)
        shuffler = np.random.default_rng(key)
        minibatches = settings.hands * settings.turns // settings.minibatch
        for _ in range(settings.epochs):
            orders = [shuffler.permutation(len(each.outputs)) for each in experiences]
            for parts in zip(
                *(np.array_split(order, minibatches) for order in orders), strict=True
            ):
                learning = [
                    pool.submit(self.gradients, experience, rows, entropy_bonus)
                    for experience, rows in zip(experiences, parts, strict=True)
                ]
                shares = [job.result() for job in learning]
                stepping = {
                    name: pool.submit(
                        optimiser.step, [getattr(each, name) for each in shares], *rates
                    )
                    for name, optimiser in self.optimisers.items()
                }
                for name, job in stepping.items():
                    figures[f"gradient/{name}"].append(job.result())
                for share in shares:
                    for name, value in share.figures.items():
                        figures[name].append(value)

        figures["critic/explained_variance"] = [each.explained_variance for each in experiences]
        figures["schedule/lr"], figures["schedule/entropy"] = [rates[0]], [entropy_bonus]
        return {name: fmean(values) for name, values in figures.items()}

    def gradients(self, experience: Experience, rows: Ints, entropy_bonus: float) -> Gradients:
        def part(name: str) -> Tensor:
            return torch.from_numpy(getattr(experience, name)[rows])

        settings = self.recipe.ppo
        logits, win_logits = self.model.policy(experience.actor_inputs, rows)
        log_policy = logits.masked_fill(~part("legal"), -50.0).log_softmax(dim=1)
        entropy = -(log_policy.exp() * log_policy).sum(dim=1).mean()
        log_ratio = log_policy.gather(1, part("outputs")[:, None])[:, 0] - part("log_probabilities")
        ratio, advantages = log_ratio.exp(), part("advantages")
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        win_loss = functional.binary_cross_entropy_with_logits(win_logits, part("win_targets"))
        actor_loss = policy_loss - entropy_bonus * entropy + settings.win_weight * win_loss
        actor = torch.autograd.grad(actor_loss, self.optimisers["actor"].weights)

        values = self.model.values(experience.critic_inputs, rows)
        value_loss = functional.mse_loss(values, part("value_targets"))
        critic = torch.autograd.grad(value_loss, self.optimisers["critic"].weights)

        figures = {
            "loss/policy": policy_loss,
            "loss/value": value_loss,
            "loss/win_chance": win_loss,
            "policy/entropy": entropy,
            "policy/kl": (ratio - 1 - log_ratio).mean(),
            "policy/clip_fraction": (ratio != clipped).float().mean(),
        }
        return Gradients(actor, critic, {name: value.item() for name, value in figures.items()})
