import copy
import random

import numpy as np
import pytest

from guinote_env import Game
from guinote_env.batch.asking import fresh_copy
from guinote_env.game.agent import RandomAgent


def torch_generator():
    import torch

    return torch.Generator(), lambda rng: torch.rand(4, generator=rng).tolist()


def built_in_agent():
    view = Game(seed=0).view(0)
    return RandomAgent(1), lambda agent: [agent.act(view) for _ in range(20)]


MAKERS = {
    "python": lambda: (random.Random(1), lambda rng: rng.random()),
    "unseeded": lambda: (random.Random(), lambda rng: rng.random()),
    "numpy": lambda: (np.random.default_rng(), lambda rng: rng.random()),
    "legacy": lambda: (np.random.RandomState(1), lambda rng: rng.random()),
    "torch": torch_generator,
    "agent": built_in_agent,
}


class Holder:
    def __init__(self, rng):
        self.parts = {"deep": [rng]}


@pytest.mark.parametrize("kind", MAKERS)
def test_a_generator_from_init_follows_the_hands_seed(kind):
    def drawn(seed):
        rng, draw = MAKERS[kind]()
        return draw(fresh_copy(Holder(rng), seed).parts["deep"][0])

    assert drawn(5) == drawn(5) != drawn(6)


def test_an_own_deepcopy_gets_new_numbers_but_keeps_what_it_shares():
    class Sharer:
        def __init__(self, shared):
            self.shared, self.own = shared, random.Random(0)

        def __deepcopy__(self, memo):
            return Sharer(self.shared)

    agent = Sharer(random.Random(0))
    untouched = copy.copy(agent.shared)
    assert fresh_copy(agent, 5).own.random() != fresh_copy(agent, 6).own.random()
    assert agent.shared.getstate() == untouched.getstate()


def test_reset_has_the_last_word():
    class Resets(Holder):
        def reset(self, seed):
            self.parts["deep"][0].seed(seed)

    twin = fresh_copy(Resets(random.Random()), 5)
    assert twin.parts["deep"][0].random() == random.Random(5).random()
