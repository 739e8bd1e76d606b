"""Who plays Guiñote: bots, policy files, and the arena that compares them."""

from guinote_agents.arena import evaluate
from guinote_agents.evaluation import Evaluation
from guinote_agents.specs import load

__all__ = ["Evaluation", "evaluate", "load"]
