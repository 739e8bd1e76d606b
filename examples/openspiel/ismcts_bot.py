"""OpenSpiel's own IS-MCTS bot as an agent. In this folder, with the extra `openspiel`:

guinote eval ismcts_bot:Player:simulations=100 policy --players 2 --deals 100
"""

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from guinote_env import View
from guinote_env.openspiel import state_from


class Player:
    def __init__(self, simulations: int = 100, uct_c: float = 1.4) -> None:
        self.simulations, self.uct_c = simulations, uct_c
        self.reset(0)

    def reset(self, seed: int) -> None:
        self.random = np.random.RandomState(seed)

    def act(self, view: View) -> int:
        # Any world will do: the bot reads only its own information state, and resamples the rest.
        state = state_from(view.sample_world(self.random.randint(2**31)))
        rollouts = RandomRolloutEvaluator(random_state=self.random)
        bot = ISMCTSBot(
            state.get_game(), rollouts, self.uct_c, self.simulations, random_state=self.random
        )
        # Its default sampler is seeded from the clock.
        sampler = pyspiel.UniformProbabilitySampler(self.random.randint(2**31), 0.0, 1.0)
        bot.set_resampler(lambda state, player: state.resample_from_infostate(player, sampler))
        return int(bot.step(state))
