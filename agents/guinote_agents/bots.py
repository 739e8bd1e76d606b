"""The bots that need no file."""

from guinote_agents.kernels.heuristic_v1 import heuristic_actions
from guinote_env import Views
from guinote_env.game.agent import CompiledAgent
from guinote_env.lowlevel import Ints, states_of


class HeuristicAgent(CompiledAgent):
    """Follows club advice, and looks no move ahead."""

    name = "heuristic-v1"

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        return heuristic_actions(states_of(views))
