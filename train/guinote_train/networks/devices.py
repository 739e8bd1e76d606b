"""A network's passes on a GPU. The weights, the losses and the optimisers stay on the CPU."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor

from guinote_env import GuinoteError
from guinote_env.lowlevel import SUITS, Floats, Ints
from guinote_train.networks.suit import SuitNetwork


def find_gpu(device: str) -> torch.device | None:
    """What a recipe's `device` means on this machine. None is the CPU."""
    if device == "cpu":
        return None
    found = torch.accelerator.current_accelerator(check_available=True)
    if device == "auto":
        return found
    wanted, count = torch.device(device), torch.accelerator.device_count()
    if found is None or found.type != wanted.type or (wanted.index or 0) >= count:
        raise GuinoteError(
            f"torch {torch.__version__} finds no device {device} here: set device=auto to use a"
            " GPU only where there is one, or install a torch that is built for yours"
        )
    return wanted


class DevicePasses:
    """As `Passes`, through a copy of the network on the device."""

    def __init__(self, network: SuitNetwork, device: torch.device) -> None:
        self._network, self._device = network, device
        self._copy = copy.deepcopy(network).to(device)
        self._shifts = torch.arange(8, dtype=torch.uint8, device=device)

    def refresh(self) -> None:
        self._copy.load_state_dict(self._network.state_dict())

    def _forward(self, inputs: Ints) -> Tensor:
        packed = torch.from_numpy(inputs).view(torch.uint8).to(self._device)
        bits = (packed[:, :, None] >> self._shifts & 1).flatten(1).float()
        in_suits, in_table = SUITS * len(self._copy.suit_in), len(self._copy.table_in)
        suits = bits[:, :in_suits].unflatten(1, (-1, SUITS)).mT
        return self._copy(suits, bits[:, in_suits : in_suits + in_table]).cpu()

    @torch.no_grad()
    def outputs(self, inputs: Ints) -> Floats:
        return self._forward(inputs).numpy()

    def gradients(
        self, inputs: Ints, rows: Ints, loss: Callable[[Tensor, Ints], Tensor]
    ) -> list[Tensor]:
        self.refresh()
        total = loss(self._forward(inputs[rows]), rows)
        return [each.cpu() for each in torch.autograd.grad(total, list(self._copy.parameters()))]
