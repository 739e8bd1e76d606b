"""The actor, which sees one seat, and the critic, which sees every hand."""

import torch
from torch import Tensor, nn

from guinote_env.engine.cards import RANKS
from guinote_env.engine.state import Bytes, Ints
from guinote_train.inputs import actor_encoder, critic_encoder
from guinote_train.network import SuitNetwork
from guinote_train.recipe import Recipe

# Announcing is nearly always right, so the untrained actor already leans to it.
_ANNOUNCEMENT_BIAS = 3.0


class Model(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        sizes, players = recipe.network, recipe.rules.players
        generator = torch.Generator().manual_seed(recipe.seed)
        self.precision = _precision(sizes.precision)
        self.actor_encoder = actor_encoder(players)
        self.critic_encoder = critic_encoder(players, sizes.critic_draws)
        self.actor = SuitNetwork(self.actor_encoder.inputs, sizes.width, sizes.blocks, generator)
        self.critic = SuitNetwork(
            self.critic_encoder.inputs, sizes.critic_width, sizes.critic_blocks, generator, 2
        )
        del self.critic.suit_out, self.critic.suit_out_bias
        with torch.no_grad():
            self.actor.suit_out_bias[RANKS] = _ANNOUNCEMENT_BIAS
            self.actor.table_out_bias[0] = _ANNOUNCEMENT_BIAS  # the exchange

    def policy(self, encoded: Bytes, rows: Ints) -> tuple[Tensor, Tensor]:
        """The actor's logits for its outputs and for winning."""
        return self.actor(*self.actor_encoder.tensors(encoded, rows, self.precision))

    def values(self, encoded: Bytes, rows: Ints) -> Tensor:
        """For the mover's side: the outcome, and the point difference still to come."""
        inputs = self.critic_encoder.tensors(encoded, rows, self.precision)
        return self.critic.table_outputs(self.critic.rows(*inputs))


def _precision(wanted: str) -> torch.dtype:
    if wanted == "auto":
        # Where the processor lacks it, bfloat16 is emulated and far slower than float32.
        wanted = "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"
    return torch.bfloat16 if wanted == "bfloat16" else torch.float32
