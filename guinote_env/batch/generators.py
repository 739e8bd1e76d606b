"""The random generators inside a user's agent, which a plain copy would make repeat."""

import random
from collections.abc import Iterable
from typing import Any

import numpy as np

from guinote_env.engine.chance import derive
from guinote_env.game.agent import CompiledAgent

_KINDS = random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator


def is_generator(value: object) -> bool:
    """Of Python, NumPy or torch."""
    return isinstance(value, _KINDS) or hasattr(type(value), "manual_seed")


def reseed(parts: Iterable[Any], key: int) -> None:
    """Give each generator and each built-in agent among them a seed of its own."""
    found = {id(each): each for each in parts if is_generator(each) or _is_built_in(each)}
    for index, each in enumerate(found.values()):
        seed = derive(key, index)
        if _is_built_in(each):
            each.reset(seed)
        elif isinstance(each, random.Random | np.random.RandomState):
            each.seed(seed % 2**32)
        elif isinstance(each, np.random.Generator | np.random.BitGenerator):
            bits: Any = getattr(each, "bit_generator", each)
            bits.__setstate__(type(bits)(seed).__getstate__())
        else:
            each.manual_seed(seed)


def _is_built_in(value: object) -> bool:
    return isinstance(value, CompiledAgent)
