"""What an update has to work with: some of the hands, the networks, and a way to take a step."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor

from guinote_env import GuinoteError
from guinote_train.networks.interface import Arrays, Network, Tensors
from guinote_train.ppo.schedule import StepSizes
from guinote_train.selfplay.env import SelfPlayEnv

Gradients: TypeAlias = Mapping[str, Tensor]  # by role, as one vector
# It returns the gradients' norms, as figures.
Step: TypeAlias = Callable[[Gradients, Mapping[str, StepSizes]], Tensors]


@dataclass
class Worker:
    env: SelfPlayEnv
    actor: Network
    critic: Network
    step: Step
    generator: torch.Generator

    def observe(self, *readers: Network) -> Tensors:
        """The decisions that wait, as these networks read them. Copy them before the next `act`."""
        arrays = self.env.observe()
        seen = self.on_device({name: arrays[name] for name in ("action_mask", "sign", "self_play")})
        for network in readers:
            seen |= network.encode(arrays)
        return seen

    def act(self, actions: Tensor) -> Tensors:
        return self.on_device(self.env.step(actions.cpu().numpy()))

    def on_device(self, arrays: Arrays) -> Tensors:
        return {name: torch.from_numpy(each).to(self.actor.device) for name, each in arrays.items()}


def check_finite(network: Network, what: str, values: Tensor) -> None:
    if not values.isfinite().all():
        raise divergence(f"{network} gives {what} that are NaN or infinite")


def divergence(cause: str) -> GuinoteError:
    return GuinoteError(
        f"training has diverged: {cause}. The last good checkpoint is kept. Look for a division or"
        " a logarithm of 0 in a network of your own, or lower ppo.lr and ppo.muon_lr in a new run"
    )
