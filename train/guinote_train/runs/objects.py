"""Networks that are given as objects. A recipe and a checkpoint hold a label in their place."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from guinote_env import GuinoteError
from guinote_train.runs.recipe import ROLES

if TYPE_CHECKING:
    from torch.nn import Module

Modules: TypeAlias = Mapping[str, "Module"]  # by role


def split_modules(settings: Mapping[str, Any]) -> tuple[dict[str, Any], Modules]:
    """The settings with a label for each module among them, and those modules."""
    labelled, modules = dict(settings), {}
    for role in ROLES:
        value = settings.get(f"network.{role}")
        if isinstance(value, type):
            raise GuinoteError(f"the {role} is a class: pass an instance, like {value.__name__}()")
        if is_module(value):
            modules[role] = value
            labelled[f"network.{role}"] = f"<{type(value).__name__} object>"
    return labelled, modules  # type: ignore[return-value]


def is_module(value: object) -> bool:
    return hasattr(value, "named_parameters")  # without importing torch


def is_label(value: object) -> bool:
    return isinstance(value, str) and value.startswith("<") and value.endswith(" object>")
