"""Behaviour cloning: a teacher decides in every hand, and the actor learns its probabilities."""

from torch import Tensor

from guinote_train.algorithms import losses
from guinote_train.algorithms.advantages import critic_targets
from guinote_train.algorithms.algorithm import Algorithm
from guinote_train.learning.rollout import Minibatch
from guinote_train.networks.interface import Columns, Tensors


class RecordImitation(Algorithm):
    """Recorded decisions come one by one, each with its `outcome`, so they teach no critic."""

    uses_critic = False

    def act(self, seen: Columns) -> Tensors:
        return {"policy": seen["teacher_policy"]}

    def loss(self, rows: Minibatch) -> tuple[Tensor, Tensors]:
        outputs, weights = self.actor(rows), rows["weight"] / rows.size
        log_policy = losses.masked_log_softmax(outputs["logits"], rows["action_mask"])
        imitation = weights @ losses.imitation_loss(log_policy, rows["policy"])
        side, figures = self.side_losses(outputs, rows, weights)
        return imitation + side, {"loss/imitation": imitation} | figures


class Imitation(RecordImitation):
    """Behaviour cloning: a teacher plays every hand, and the actor learns its probabilities.

    It is the default when the setting `teacher` names an agent. The critic learns from the
    teacher's hands, so that PPO can go on from the result.

    Args:
        actor: The network that learns to copy.
        critic: The network that estimates values.
        settings: The recipe's `ppo` settings.
    """

    uses_critic = True

    def act(self, seen: Columns) -> Tensors:
        return super().act(seen) | {"values": self.values(seen)}

    def targets(self, rollout: Columns, following: Columns) -> Tensors:
        return critic_targets(rollout, self.values(following), self.settings.lam)

    def loss(self, rows: Minibatch) -> tuple[Tensor, Tensors]:
        (actor, figures), (critic, critic_figures) = super().loss(rows), self.critic_loss(rows)
        return actor + critic, figures | critic_figures
