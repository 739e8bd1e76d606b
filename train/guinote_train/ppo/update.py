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

from guinote_env.lowlevel import Ints, derive
from guinote_train.networks.actor_critic import ActorCritic
from guinote_train.ppo.optimiser import Optimiser
from guinote_train.ppo.process_group import Peers
from guinote_train.ppo.rollout import Experience, Worker
from guinote_train.runs.recipe import Recipe
from guinote_train.selfplay.opponents import PastSelves, lineups
from guinote_train.selfplay.shards import Shards

_DEALS_STREAM, _PLAY_STREAM = 0, 1
_SHAPING_ENDS_AT = 0.8


class Gradients(NamedTuple):
    actor: list[Tensor]
    critic: list[Tensor]
    figures: dict[str, float]


class PPO:
    def __init__(
        self, recipe: Recipe, threads: int, peers: Peers, gpu: torch.device | None = None
    ) -> None:
        """`threads` counts those of all the peers."""
        self.recipe, self._threads, self._peers = recipe, threads, peers
        self.model = ActorCritic(recipe)
        self.optimisers = {
            "actor": Optimiser(self.model.actor),
            "critic": Optimiser(self.model.critic),
        }
        self.past = PastSelves(recipe.rules.players)
        key = derive(recipe.seed, _DEALS_STREAM)
        self.seating = Shards(recipe, lineups(recipe, self.past), threads, key, peers)
        self.workers = {
            thread: Worker(self.model, tables, gpu)
            for thread, tables in self.seating.by_thread.items()
        }

    def update(self, number: int, progress: float, pool: Executor) -> dict[str, float]:
        """Play, then learn. All its randomness comes from the recipe's seed and `number`."""
        settings = self.recipe.ppo
        key = derive(derive(self.recipe.seed, _PLAY_STREAM), number)
        warmth = min(1.0, progress / settings.warmup) ** 2 if settings.warmup else 1.0
        pace = {"actor": (1 - progress) * warmth, "critic": 1 - progress}
        entropy_bonus = settings.entropy + progress * (settings.final_entropy - settings.entropy)
        shaping = settings.shaping * max(0.0, 1 - progress / _SHAPING_ENDS_AT)
        if self.recipe.mix.uses_past:
            actor = {name: each.numpy() for name, each in self.model.actor.state_dict().items()}
            self.past.prepare(actor, progress, key)

        playing = [
            pool.submit(worker.collect, settings, shaping, derive(key, thread))
            for thread, worker in self.workers.items()
        ]
        experiences = [job.result() for job in playing]

        figures = defaultdict(list)
        shuffler = np.random.default_rng(key)
        minibatches = settings.hands * settings.turns // settings.minibatch
        for _ in range(settings.epochs):
            orders = [shuffler.permutation(size * settings.turns) for size in self.seating.sizes]
            pieces = (np.array_split(orders[thread], minibatches) for thread in self.workers)
            for parts in zip(*pieces, strict=True):
                learning = [
                    pool.submit(self.gradients, *share, entropy_bonus)
                    for share in zip(self.workers.values(), experiences, parts, strict=True)
                ]
                shares = [job.result() for job in learning]
                stepping = {
                    name: pool.submit(
                        self.optimisers[name].step,
                        *(gradients, settings.lr * pace[name], settings.muon_lr * pace[name]),
                    )
                    for name, gradients in self._mean(shares).items()
                }
                for name, job in stepping.items():
                    figures[f"gradient/{name}"].append(job.result())
                for share in shares:
                    for name, value in share.figures.items():
                        figures[name].append(value)

        figures["critic/explained_variance"] = [each.explained_variance for each in experiences]
        figures["schedule/lr"] = [settings.lr * pace["actor"]]
        figures["schedule/entropy"] = [entropy_bonus]
        return {name: fmean(values) for name, values in figures.items()}

    def _mean(self, shares: list[Gradients]) -> dict[str, list[Tensor]]:
        """By network, over this process's threads and its peers'."""
        by_weight = zip(*(each.actor + each.critic for each in shares), strict=True)
        sums = self._peers.add_up([sum(each[1:], start=each[0]) for each in by_weight])
        means, in_actor = [each / self._threads for each in sums], len(shares[0].actor)
        return {"actor": means[:in_actor], "critic": means[in_actor:]}

    def gradients(
        self, worker: Worker, experience: Experience, rows: Ints, entropy_bonus: float
    ) -> Gradients:
        settings = self.recipe.ppo
        figures: dict[str, float] = defaultdict(float)

        def column(name: str, piece: Ints) -> Tensor:
            return torch.from_numpy(getattr(experience, name).take(piece, axis=0))

        def mean(name: str, values: Tensor) -> Tensor:
            """This piece's part of the minibatch's mean, which is logged too."""
            part = values.sum() / len(rows)
            figures[name] += part.item()
            return part

        def actor_loss(outputs: Tensor, piece: Ints) -> Tensor:
            logits, win_logits = outputs.split(outputs.shape[1] - 1, dim=1)
            log_policy = torch.where(column("legal", piece), logits, -50.0).log_softmax(dim=1)
            entropy = -(log_policy.exp() * log_policy).sum(dim=1)
            chosen = log_policy.gather(1, column("outputs", piece)[:, None])[:, 0]
            log_ratio = chosen - column("log_probabilities", piece)
            ratio, advantages = log_ratio.exp(), column("advantages", piece)
            clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
            policy_loss = -torch.minimum(ratio * advantages, clipped * advantages)
            win_loss = functional.binary_cross_entropy_with_logits(
                win_logits[:, 0], column("win_targets", piece), reduction="none"
            ) * column("counts_for_winning", piece)
            weights = column("actor_weights", piece)
            mean("policy/kl", weights * (ratio - 1 - log_ratio).detach())
            mean("policy/clip_fraction", weights * (ratio != clipped))
            return (
                mean("loss/policy", weights * policy_loss)
                - entropy_bonus * mean("policy/entropy", weights * entropy)
                + settings.win_weight * mean("loss/win_chance", weights * win_loss)
            )

        def critic_loss(values: Tensor, piece: Ints) -> Tensor:
            errors = values - column("value_targets", piece)
            return mean("loss/value", errors.square().mean(dim=1))

        kept = rows[experience.actor_weights[rows] > 0]
        actor = worker.actor.gradients(experience.actor_inputs, kept, actor_loss)
        critic = worker.critic.gradients(experience.critic_inputs, rows, critic_loss)
        return Gradients(actor, critic, figures)
