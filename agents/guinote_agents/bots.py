"""The bots that need no file."""

from guinote_agents.kernels.heuristic_v1 import heuristic_actions
from guinote_env import Views
from guinote_env.engine.state import Ints
from guinote_env.game.agent import CompiledAgent


class HeuristicAgent(CompiledAgent):
    """Follows club advice, and looks no move ahead."""

    name = "heuristic-v1"

    def choose_unchecked(self, views: Views, seeds: Ints) -> Ints:
        return heuristic_actions(views._states)
