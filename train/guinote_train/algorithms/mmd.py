"""Magnetic mirror descent (Sokota et al., arXiv 2206.05825), with a magnet that moves.

It is PPO's policy gradient with two more terms. One holds the policy near the one that played the
rollout. The other pulls it towards the magnet, a slow average of the actor, which damps the cycles
of self-play. As the magnet follows, its pull fades wherever the actor has settled.
"""

from typing import Self

import torch
from torch import Tensor

from guinote_env.support.errors import number_between
from guinote_train.algorithms import losses
from guinote_train.algorithms.ppo import PPO
from guinote_train.networks.interface import Columns, Network, Tensors
from guinote_train.runs.recipe import PPOSettings


class MMD(PPO):
    """Magnetic mirror descent: PPO with two KL terms that damp the cycles of self-play.

    Choose it with the setting `algorithm`, as in "mmd" or "mmd:magnet=0.1".

    Args:
        actor: The network that plays.
        critic: The network that estimates values.
        settings: The recipe's `ppo` settings.
        magnet: The weight of the pull towards the magnet, a slow average of the actor.
        proximal: The weight of the pull towards the policy that played the rollout.
        magnet_rate: How far each update moves the magnet towards the actor, from 0 to 1.
    """

    def __init__(
        self,
        actor: Network,
        critic: Network,
        settings: PPOSettings,
        magnet: float = 0.05,
        proximal: float = 0.05,
        magnet_rate: float = 0.05,
    ) -> None:
        super().__init__(actor, critic, settings)
        self.magnet_weight = number_between("magnet", magnet, 0, 100)
        self.proximal_weight = number_between("proximal", proximal, 0, 100)
        self.magnet_rate = number_between("magnet_rate", magnet_rate, 0, 1)
        self.magnet = actor.copy().requires_grad_(False)

    def policy_loss(
        self, log_policy: Tensor, rows: Columns, weights: Tensor
    ) -> tuple[Tensor, Tensors]:
        loss, figures = super().policy_loss(log_policy, rows, weights)
        with torch.no_grad():
            magnet = losses.masked_log_softmax(self.magnet(rows)["logits"], rows["action_mask"])
        to_magnet = weights @ losses.kl_divergence(log_policy, magnet)
        to_last = weights @ losses.kl_divergence(log_policy, rows["policy"].clamp(min=1e-30).log())
        loss = loss + self.magnet_weight * to_magnet + self.proximal_weight * to_last
        return loss, figures | {"policy/kl_to_magnet": to_magnet}

    def train(self, mode: bool = True) -> Self:
        """Set the mode as any torch module does, but leave the magnet in evaluation mode.

        Args:
            mode: True for training, and False for evaluation.
        """
        super().train(mode).magnet.eval()  # it never learns, so it never uses dropout
        return self

    def after_update(self) -> None:
        actor = self.actor.tensors()
        for name, tensor in self.magnet.tensors().items():
            if tensor.is_floating_point():
                tensor.lerp_(actor[name], self.magnet_rate)
