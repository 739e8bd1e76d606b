"""Networks and algorithms that are given as objects. A checkpoint holds a label in their place."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from guinote_agents.policy.users import is_module
from guinote_env import GuinoteError
from guinote_train.runs.recipe import ROLES

Objects: TypeAlias = Mapping[str, Any]  # a module for each role, and a class for "algorithm"


def split_modules(settings: Mapping[str, Any]) -> tuple[dict[str, Any], Objects]:
    """The settings with a label for each object among them, and those objects."""
    labelled, objects = dict(settings), {}
    for role in ROLES:
        value = settings.get(f"network.{role}")
        if isinstance(value, type):
            raise GuinoteError(f"the {role} is a class: pass an instance, like {value.__name__}()")
        if is_module(value):
            module = objects[role] = uncompiled(value)
            labelled[f"network.{role}"] = f"<{type(module).__name__} object>"
    if isinstance(kind := settings.get("algorithm"), type):
        objects["algorithm"], labelled["algorithm"] = kind, f"<{kind.__name__} object>"
    return labelled, objects


def uncompiled(module: Any) -> Any:
    """The module inside what `torch.compile` returns. The trainer compiles where that pays."""
    return getattr(module, "_orig_mod", module)


def is_label(value: object) -> bool:
    return isinstance(value, str) and value.startswith("<") and value.endswith(" object>")
