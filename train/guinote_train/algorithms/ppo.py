"""Proximal policy optimisation, from top to bottom: what is collected, the targets and the loss."""

from torch import Tensor

from guinote_train.algorithms import losses
from guinote_train.algorithms.advantages import critic_targets, normalised
from guinote_train.algorithms.algorithm import Algorithm
from guinote_train.learning.rollout import Minibatch
from guinote_train.networks.interface import Columns, Tensors

_SHAPING_ENDS_AT = 0.8
_UNIFORM_PART = 0.3  # of a decision's importance, so that no weight is huge


class PPO(Algorithm):
    """Proximal policy optimisation with a critic that sees every hand: the default algorithm.

    To change only the policy's loss, derive from it and override `policy_loss`.

    Args:
        actor: The network that plays.
        critic: The network that estimates values.
        settings: The recipe's `ppo` settings.
    """

    def act(self, seen: Columns) -> Tensors:
        logits = losses.masked(self.actor(seen)["logits"], seen["action_mask"])
        return {"policy": logits.softmax(dim=1), "values": self.values(seen)}

    def targets(self, rollout: Columns, following: Columns) -> Tensors:
        targets = critic_targets(rollout, self.values(following), self.settings.lam)
        for_outcome, for_points = targets.pop("advantages").unbind(dim=2)
        shaping = self.settings.shaping * (1 - self.progress / _SHAPING_ENDS_AT).clamp(min=0)
        advantage = normalised(for_outcome + shaping * for_points)
        probability = losses.chosen(rollout["policy"], rollout["action"])
        # Most decisions teach the actor little, as it was sure of them.
        surprise = advantage.abs() * (1 - probability)
        importance = _UNIFORM_PART + (1 - _UNIFORM_PART) * surprise / (surprise.mean() + 1e-12)
        return targets | {
            "advantage": advantage,
            "log_probability": probability.log(),
            "importance": importance * rollout["weight"],
        }

    def loss(self, rows: Minibatch) -> tuple[Tensor, Tensors]:
        drawn, weights = rows.sample(self.settings.actor_share, rows["importance"])
        outputs = self.actor(drawn)
        log_policy = losses.masked_log_softmax(outputs["logits"], drawn["action_mask"])
        policy, figures = self.policy_loss(log_policy, drawn, weights)
        side, side_figures = self.side_losses(outputs, drawn, weights)
        value, value_figures = self.critic_loss(rows)
        return policy + side + value, figures | side_figures | value_figures

    def policy_loss(
        self, log_policy: Tensor, rows: Columns, weights: Tensor
    ) -> tuple[Tensor, Tensors]:
        """The clipped surrogate loss, less the bonus for entropy.

        Args:
            log_policy: The actor's present log-probabilities, of shape (rows, 56).
            rows: The decisions, with the columns `action`, `log_probability` and `advantage`.
            weights: They turn a sum over these rows into the mean over their minibatch.

        Returns:
            The loss, and its figures by the names of their curves.
        """
        settings = self.settings
        log_ratio = losses.chosen(log_policy, rows["action"]) - rows["log_probability"]
        policy = weights @ losses.clipped_policy_loss(log_ratio, rows["advantage"], settings.clip)
        entropy = weights @ losses.entropy(log_policy)
        bonus = settings.entropy + self.progress * (settings.final_entropy - settings.entropy)
        return policy - bonus * entropy, {
            "loss/policy": policy,
            "policy/entropy": entropy,
            "policy/kl": weights @ losses.approximate_kl(log_ratio.detach()),
            "policy/clip_fraction": (weights * losses.is_clipped(log_ratio, settings.clip)).sum(),
            "schedule/entropy": bonus,
        }
