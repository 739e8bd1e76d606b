"""Deep Monte Carlo, as in DouZero (arXiv 2106.06135): fit each action's value to the hand's result.

From this folder: guinote train deep_monte_carlo.toml --out runs/dmc

The actor's logit of an action is its value: the log-odds of winning after it. An exported policy
plays its largest logit, so it needs no change. There is no critic and no policy gradient.
"""

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from guinote_train.algorithms import Algorithm, chosen, gae


class DeepMonteCarlo(Algorithm):
    uses_critic = False

    def __init__(self, actor, critic, settings, epsilon=0.2, final_epsilon=0.05):
        super().__init__(actor, critic, settings)
        self.epsilon, self.final_epsilon = epsilon, final_epsilon

    def act(self, seen):
        """The best action, or with chance epsilon any legal one."""
        mask = seen["action_mask"]
        values = torch.where(mask, self.actor(seen)["logits"], -torch.inf)
        best = torch.zeros_like(values).scatter(1, values.argmax(dim=1, keepdim=True), 1.0)
        epsilon = self.epsilon + self.progress * (self.final_epsilon - self.epsilon)
        uniform = mask / mask.sum(dim=1, keepdim=True)
        return {"policy": (1 - epsilon) * best + epsilon * uniform}

    def targets(self, rollout, following):
        """Each decision's result: 1 if its side won the hand, -1 if it lost, 0 if play goes on."""
        wins = rollout["rewards"][..., 0]  # side 0's
        no_values = wins.new_zeros(len(wins) + 1, wins.shape[1])
        return {"outcome": rollout["sign"] * gae(wins, no_values, rollout["done"], lam=1.0)}

    def loss(self, rows):
        outputs, outcome = self.actor(rows), rows["outcome"]
        weights = rows["weight"] * (outcome != 0) / rows.size
        values = chosen(outputs["logits"], rows["action"])
        errors = binary_cross_entropy_with_logits(values, (outcome + 1) / 2, reduction="none")
        side_loss, figures = self.side_losses(outputs, rows, weights)
        return weights @ errors + side_loss, figures | {"loss/action_value": weights @ errors}
