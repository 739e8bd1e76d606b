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
        # Torch's default weights are small beside one step over hundreds of inputs that are 1.
        for layer, gain in zip(self.layers[::2], (2**0.5, 2**0.5, 0.01), strict=True):
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def hidden_matrices(self) -> list[Tensor]:
        """Muon steps these, and Adam the rest."""
        return [layer.weight for layer in self.layers[:-1:2]]

    def forward(self, observation: Tensor) -> Tensor:
        return self.layers(observation)
