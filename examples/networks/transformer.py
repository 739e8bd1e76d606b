"""A small transformer over the last plays, which also learns who holds each card.

guinote train quick-2p --set network.actor=transformer:Transformer --out runs/transformer
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from guinote_env import state_fields

PLAY = 3  # the kind of event
CARDS = 48
HANDS = state_fields()["hands"]  # by place: mine, then those of the next three seats


class Transformer(nn.Module):
    def __init__(self, width: int = 64, plays: int = 6) -> None:
        super().__init__()
        self.plays = plays
        self.table = nn.Sequential(nn.Linear(1008, width), nn.ReLU())
        self.card, self.place = nn.Embedding(CARDS + 1, width), nn.Embedding(5, width)
        self.age = nn.Parameter(torch.zeros(plays, width))
        self.encoder = nn.TransformerEncoderLayer(
            width, 2, 2 * width, dropout=0, batch_first=True, norm_first=True
        )
        self.logits, self.holders = nn.Linear(width, 56), nn.Linear(width, 3 * CARDS)

    def forward(self, observation: Tensor, history: Tensor) -> dict[str, Tensor]:
        is_play = history[..., 0] == PLAY
        numbers, latest = is_play.long().cumsum(1).mul(is_play).topk(self.plays)
        events = history.gather(1, latest[..., None].expand(-1, -1, 3)) * (numbers > 0)[..., None]
        tokens = 0.1 * (self.place(events[..., 1]) + self.card(events[..., 2])) + self.age
        summary = self.encoder(torch.cat([self.table(observation)[:, None], tokens], dim=1))[:, 0]
        return {"logits": self.logits(summary), "holders": self.holders(summary)}

    def loss(self, outputs: dict[str, Tensor], state: Tensor) -> dict[str, Tensor]:
        """Only here does an actor meet the hidden cards: as targets."""
        held = state[:, HANDS][:, CARDS:]
        errors = binary_cross_entropy_with_logits(outputs["holders"], held, reduction="none")
        return {"holders": 0.5 * errors.mean(dim=1)}
