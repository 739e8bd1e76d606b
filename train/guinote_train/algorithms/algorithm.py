"""What the trainer asks of an algorithm. docs/algorithms.md tells it to users."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from guinote_train.algorithms import losses
from guinote_train.learning.rollout import Minibatch
from guinote_train.networks.interface import Columns, Network, Tensors, copy_of
from guinote_train.runs.recipe import ROLES, PPOSettings


class Algorithm(nn.Module):
    """Says what to collect, which targets to make and what the loss is. The trainer does the rest.

    Further arguments of `__init__` are options, as in `algorithm=my_file:Mine:epsilon=0.1`.
    Modules, parameters and buffers that it adds are moved to the device and kept in the checkpoint.
    `self.progress` is the fraction of the budget that is spent, as a tensor.
    """

    uses_critic = True
    progress: Tensor

    def __init__(self, actor: Network, critic: Network, settings: PPOSettings) -> None:
        super().__init__()
        self.actor, self.critic, self.settings = actor, critic, settings
        self.register_buffer("progress", torch.zeros(()), persistent=False)

    def act(self, seen: Columns) -> Tensors:
        """The `policy` from which each hand's action is drawn, and any other columns to keep."""
        raise NotImplementedError

    def targets(self, rollout: Columns, following: Columns) -> Tensors:
        """More columns of (turns, hands, ...). A single number among them becomes a curve.

        `following` is what is seen after the last turn, to estimate how unfinished hands go on.
        """
        return {}

    def loss(self, rows: Minibatch) -> tuple[Tensor, Tensors]:
        """The number to minimise, and any figures by the names of their curves."""
        raise NotImplementedError

    def after_update(self) -> None:
        """Called once an update's steps are taken, to move a target network for instance."""

    def side_losses(
        self, outputs: Tensors, rows: Columns, weights: Tensor
    ) -> tuple[Tensor, Tensors]:
        """The actor's own losses, and that of its chance of winning. They need `outcome`."""
        figures = self.actor.own_losses(outputs, rows, weights)
        loss = sum(figures.values(), start=weights.new_zeros(()))
        if "win_logit" not in outputs:
            return loss, figures
        errors = losses.win_loss(outputs["win_logit"], rows["outcome"])
        win = (weights * rows["self_play"] * errors).sum()
        return loss + self.settings.win_weight * win, figures | {"loss/win_chance": win}

    def values(self, seen: Columns) -> Tensor:
        """The critic's outcome and points to come, for side 0 whoever is to move."""
        values = self.critic(seen)["values"] * seen["sign"][:, None]
        return pad(values, (0, 2 - values.shape[1]))

    def critic_loss(self, rows: Minibatch) -> tuple[Tensor, Tensors]:
        """On its share of the rows. It needs `returns`."""
        rows = rows.first(self.settings.critic_share)
        outputs = self.critic(rows)
        errors = losses.value_loss(outputs["values"], rows["returns"])
        figures = self.critic.own_losses(outputs, rows, torch.full_like(errors, 1 / len(errors)))
        figures["loss/value"] = errors.mean()
        return torch.stack(list(figures.values())).sum(), figures

    def __str__(self) -> str:
        return f"the algorithm {type(self).__name__}"

    def networks(self) -> list[Network]:
        """Those that it uses."""
        return [self.actor, self.critic] if self.uses_critic else [self.actor]

    def tensors(self) -> Tensors:
        """Its own live parameters and buffers, beside the two networks'."""
        named = self.state_dict().items()
        return {name: each for name, each in named if name.partition(".")[0] not in ROLES}

    def stored_buffers(self) -> Tensors:
        """Those that a checkpoint keeps, the networks' included."""
        stored = self.state_dict()
        return {name: each for name, each in self.named_buffers() if name in stored}

    def replica(self) -> Self:
        """For another thread: the same parameters, with its own buffers and mode."""
        return copy_of(self, shared=self.parameters())
