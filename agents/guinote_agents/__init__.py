"""Who plays Guiñote: bots, policy files, and the arena that compares them."""

from guinote_agents.arena import evaluate
from guinote_agents.evaluation import Evaluation
from guinote_agents.round_robin import ladder
from guinote_agents.specs import load
from guinote_agents.standings import Ladder

__all__ = ["Evaluation", "Ladder", "evaluate", "ladder", "load"]
