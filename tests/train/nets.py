"""Networks as users write them, sound and faulty."""

import torch
from torch import nn

from guinote_env import state_fields


class Linear(nn.Linear):
    def __init__(self, outputs=56):
        super().__init__(1008, outputs)


class Narrow(nn.Sequential):
    """The actor of a frozen run, so it stays as it is."""

    def __init__(self):
        super().__init__(nn.Linear(1008, 2), nn.Linear(2, 56))


class Everything(nn.Module):
    """All inputs, named outputs, a loss of its own, normalisation and a buffer."""

    def __init__(self, width=8):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(1008, width), nn.BatchNorm1d(width), nn.ReLU())
        self.cards = nn.Embedding(49, width)
        self.head, self.rival = nn.Linear(width, 57), nn.Linear(width, 48)
        self.register_buffer("scale", torch.tensor(2.0))

    def forward(self, observation, mask, history):
        hidden = self.body(observation) + self.cards(history[..., 2]).mean(1)
        outputs = self.head(hidden) * self.scale
        logits = outputs[:, :56].masked_fill(~mask, -torch.inf)
        return {"logits": logits, "win_logit": outputs[:, 56], "rival": self.rival(hidden)}

    def loss(self, outputs, state):
        held = state[:, state_fields()["hands"]][:, 48:96]
        return {"rival": (outputs["rival"] - held).square().mean(1)}


class Critic(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.LazyLinear(8), nn.LayerNorm(8), nn.Linear(8, 1))

    def forward(self, state):
        return self.layers(state)


class Peeks(Linear):
    def forward(self, observation, state):
        return super().forward(observation)


class Misspells(Linear):
    def forward(self, observation, histroy):
        return super().forward(observation)


class Breaks(Linear):
    def forward(self, observation):
        return super().forward(observation[:, 1:])


class Branches(Linear):
    """It trains, but cannot be traced."""

    def forward(self, observation):
        return super().forward(observation if observation.sum() > 0 else -observation)


class Diverges(Linear):
    calls = 0

    def loss(self, outputs):
        self.calls += 1
        return {"side": outputs["logits"].mean() * (torch.nan if self.calls > 5 else 0)}


class NoModule:
    pass
