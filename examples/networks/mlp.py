"""A plain multilayer perceptron as the actor.

guinote train quick-2p --set network.actor=mlp:Mlp:width=128 --out runs/mlp
"""

from torch import Tensor, nn


class Mlp(nn.Module):
    def __init__(self, width: int = 256, outputs: int = 56) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(1008, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, outputs),
        )

    def forward(self, observation: Tensor) -> Tensor:
        return self.layers(observation)
