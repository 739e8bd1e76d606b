"""Where the networks run."""

import torch

from guinote_env import GuinoteError


def find_device(device: str) -> torch.device:
    """What a recipe's `device` means on this machine."""
    if device == "cpu":
        return torch.device("cpu")
    found = torch.accelerator.current_accelerator(check_available=True)
    if device == "auto":
        return found or torch.device("cpu")
    wanted, count = torch.device(device), torch.accelerator.device_count()
    if found is None or found.type != wanted.type or (wanted.index or 0) >= count:
        raise GuinoteError(
            f"torch {torch.__version__} finds no device {device} here: set device=auto to use a"
            " GPU only where there is one, or install a torch that is built for yours"
        )
    return wanted
