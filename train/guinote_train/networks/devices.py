"""Where the networks and the engine run."""

import logging
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeVar, cast

import torch

from guinote_env import GuinoteError

Function = TypeVar("Function", bound=Callable[..., Any])

_HOST = torch.device("cpu")


class Device(NamedTuple):
    networks: torch.device = _HOST
    engine: torch.device = _HOST
    is_gpu: bool = False  # with the engine on it: then asking for any value means a wait
    compiles: bool = False  # by torch, and into CUDA graphs
    is_half: bool = False  # networks compute in bfloat16

    def compiled(self, function: Function) -> Function:
        return cast(Function, torch.compile(function, dynamic=False)) if self.compiles else function


CPU = Device()


def find_device(name: str, compiled: bool) -> Device:
    """What a recipe's `device` and `network.compiled` mean on this machine."""
    found = None if name == "cpu" else torch.accelerator.current_accelerator(check_available=True)
    if name == "cpu" or (name == "auto" and found is None):
        return CPU
    wanted = torch.device(name if name != "auto" else str(found))
    index = wanted.index or 0
    if found is None or found.type != wanted.type or index >= torch.accelerator.device_count():
        raise GuinoteError(
            f"torch {torch.__version__} finds no device {name} here: set device=auto to use a"
            " GPU only where there is one, or install a torch that is built for yours"
        )
    if wanted.type != "cuda":
        return Device(wanted)
    gpu = torch.device("cuda", index)
    if find_spec("cupy") is None:
        logging.getLogger(__name__).warning(
            "warning: without the extra `cuda` the engine stays on the CPU, which is far slower"
        )
        return Device(gpu)
    has_bfloat16 = torch.cuda.get_device_capability(gpu) >= (8, 0)
    return Device(gpu, gpu, is_gpu=True, compiles=compiled, is_half=compiled and has_bfloat16)
