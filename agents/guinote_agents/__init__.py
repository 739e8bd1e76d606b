"""Who plays Guiñote: bots and policies, the arena that compares them, and reviews of games."""

from guinote_agents.analysis.advice import Advice, advise
from guinote_agents.analysis.appraisal import Appraisal, appraise
from guinote_agents.analysis.inference import Belief, infer
from guinote_agents.analysis.report import Review
from guinote_agents.analysis.reviewing import review, review_player
from guinote_agents.analysis.situation import Situation
from guinote_agents.analysis.study import Study
from guinote_agents.analysis.totals import Totals
from guinote_agents.analysis.variation import Variation, what_if
from guinote_agents.arena.duplicate import evaluate
from guinote_agents.arena.evaluation import Evaluation
from guinote_agents.arena.round_robin import ladder
from guinote_agents.arena.self_play import self_play
from guinote_agents.arena.standings import Ladder
from guinote_agents.exact.best_response import Exploitability, exploitability
from guinote_agents.parallel.cluster import RayExecutor
from guinote_agents.specs import load

__all__ = [
    "Advice",
    "Appraisal",
    "Belief",
    "Evaluation",
    "Exploitability",
    "Ladder",
    "RayExecutor",
    "Review",
    "Situation",
    "Study",
    "Totals",
    "Variation",
    "advise",
    "appraise",
    "evaluate",
    "exploitability",
    "infer",
    "ladder",
    "load",
    "review",
    "review_player",
    "self_play",
    "what_if",
]
