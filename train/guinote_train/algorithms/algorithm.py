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
    """The class to derive a learning algorithm from, for `train(algorithm=...)`.

    It says what to collect, which targets to make and what the loss is, and the trainer does the
    rest. Only `act` and `loss` must be written. docs/algorithms.md has an example, and lists the
    columns that the methods are given.

    Further arguments of `__init__` are options, as in `algorithm=my_file:Mine:epsilon=0.1`.
    Modules, parameters and buffers that it adds are moved to the device and kept in the checkpoint.

    Args:
        actor: The network that plays. It sees only what its seat sees.
        critic: The network that estimates values. It may see every hand.
        settings: The recipe's `ppo` settings.

    Attributes:
        uses_critic: Set it to False in a subclass that has no use for the critic.
        progress: The fraction of the budget that is spent, as a tensor.
    """

    uses_critic = True
    progress: Tensor

    def __init__(self, actor: Network, critic: Network, settings: PPOSettings) -> None:
        super().__init__()
        self.actor, self.critic, self.settings = actor, critic, settings
        self.register_buffer("progress", torch.zeros(()), persistent=False)

    def act(self, seen: Columns) -> Tensors:
        """Say how to play one turn of every hand.

        Args:
            seen: Columns with a row for each hand, to give to `self.actor` as they are.

        Returns:
            `policy`, the probabilities of shape (hands, 56) from which each action is drawn, and
                any other columns to keep for `targets` and `loss`.
        """
        raise NotImplementedError

    def targets(self, rollout: Columns, following: Columns) -> Tensors:
        """Work out what to learn from a rollout. It is called once for each update.

        Args:
            rollout: Columns of shape (turns, hands, ...): what was seen, what `act` returned, and
                `action`, `rewards` and `done`.
            following: What is seen after the last turn, to estimate how unfinished hands go on.

        Returns:
            More columns of that shape, for `loss`. A single number among them becomes a curve.
        """
        return {}

    def loss(self, rows: Minibatch) -> tuple[Tensor, Tensors]:
        """Work out the loss of one minibatch.

        Args:
            rows: Some of the rollout's decisions, with the columns of `act` and `targets`.

        Returns:
            The number to minimise, and any figures by the names of their curves.
        """
        raise NotImplementedError

    def after_update(self) -> None:
        """Called once an update's steps are taken, to move a target network for instance."""

    def side_losses(
        self, outputs: Tensors, rows: Columns, weights: Tensor
    ) -> tuple[Tensor, Tensors]:
        """The actor's own losses, such as its belief's, and that of its chance of winning.

        Args:
            outputs: What `self.actor(rows)` returned.
            rows: They need a column `outcome`: 1 if the mover's side won, and -1 if it lost.
            weights: Each row's weight in the sum, like `rows["weight"] / rows.size`.

        Returns:
            A loss to add to yours, and its figures.
        """
        figures = self.actor.own_losses(outputs, rows, weights)
        loss = sum(figures.values(), start=weights.new_zeros(()))
        if "win_logit" not in outputs:
            return loss, figures
        errors = losses.win_loss(outputs["win_logit"], rows["outcome"])
        win = (weights * rows["self_play"] * errors).sum()
        return loss + self.settings.win_weight * win, figures | {"loss/win_chance": win}

    def values(self, seen: Columns) -> Tensor:
        """The critic's estimates, for side 0 whoever is to move.

        Args:
            seen: Columns with a row for each hand.

        Returns:
            The outcome and the points to come, of shape (hands, 2).
        """
        values = self.critic(seen)["values"] * seen["sign"][:, None]
        return pad(values, (0, 2 - values.shape[1]))

    def critic_loss(self, rows: Minibatch) -> tuple[Tensor, Tensors]:
        """The critic's loss, on the share of a minibatch that `settings.critic_share` gives it.

        Args:
            rows: They need a column `returns`: the outcome and the points to come, from the mover's
                side.

        Returns:
            A loss to add to yours, and its figures.
        """
        rows = rows.first(self.settings.critic_share)
        outputs = self.critic(rows)
        errors = losses.value_loss(outputs["values"], rows["returns"])
        figures = self.critic.own_losses(outputs, rows, torch.full_like(errors, 1 / len(errors)))
        figures["loss/value"] = errors.mean()
        return torch.stack(list(figures.values())).sum(), figures

    def __str__(self) -> str:
        return f"the algorithm {type(self).__name__}"

    def networks(self) -> list[Network]:
        """The actor, and the critic too if this algorithm uses it."""
        return [self.actor, self.critic] if self.uses_critic else [self.actor]

    def tensors(self) -> Tensors:
        """Its own live parameters and buffers by name, without those of the two networks."""
        named = self.state_dict().items()
        return {name: each for name, each in named if name.partition(".")[0] not in ROLES}

    def stored_buffers(self) -> Tensors:
        """The buffers that a checkpoint keeps, by name, the networks' included."""
        stored = self.state_dict()
        return {name: each for name, each in self.named_buffers() if name in stored}

    def replica(self) -> Self:
        """A copy for another thread, with the same parameters but its own buffers and mode."""
        return copy_of(self, shared=self.parameters())
