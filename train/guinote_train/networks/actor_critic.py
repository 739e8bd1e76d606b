"""The actor, which sees one seat, and the critic, which sees every hand."""

import numpy as np
import torch
from torch import nn

from guinote_agents.policy.architecture import Inputs, policy_inputs, select_inputs, weight_shapes
from guinote_env.lowlevel import RANKS, STATE_SIZE
from guinote_train.kernels.experience import COMPANY_SIZE
from guinote_train.networks.suit import SuitNetwork
from guinote_train.runs.recipe import Recipe

# Announcing is nearly always right, so the untrained actor already leans to it.
_ANNOUNCEMENT_BIAS = 3.0
VALUES = 2  # for the mover's side: the outcome, and the point difference still to come


class ActorCritic(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        sizes, players = recipe.network, recipe.rules.players
        generator = torch.Generator().manual_seed(recipe.seed)
        inputs = policy_inputs(players)
        shapes = weight_shapes(inputs, sizes.width, sizes.blocks)
        self.actor = SuitNetwork(inputs, shapes, generator)
        inputs = _critic_inputs(players)
        shapes = weight_shapes(inputs, sizes.critic_width, sizes.critic_blocks, 0, VALUES)
        self.critic = SuitNetwork(inputs, shapes, generator)
        with torch.no_grad():
            self.actor.suit_out_bias[RANKS] = _ANNOUNCEMENT_BIAS
            self.actor.table_out_bias[0] = _ANNOUNCEMENT_BIAS  # the exchange


def _critic_inputs(players: int) -> Inputs:
    """All the hands, and who is playing them."""
    planes = [("hands", place) for place in range(players)]
    planes += [(field, 0) for field in ("unseen", "face_up", "trick", "winning")]
    flags = [("suit_led", 0), ("sung", 0), *(("hidden_suits", place) for place in range(players))]
    suits, table = select_inputs(planes, flags, players)
    return Inputs(suits, np.append(table, STATE_SIZE + np.arange(COMPANY_SIZE)))
