"""The chance of winning after each legal action, from what one seat knows."""

import math
from dataclasses import dataclass

from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.search.baselines import MAX_BUDGET
from guinote_agents.search.expert import BELIEVER, ExpertAgent
from guinote_agents.search.expert import WORLDS as EXPERT_WORLDS
from guinote_agents.search.kernels.solver import new_solver
from guinote_agents.search.trial import Estimate, Trial
from guinote_agents.search.vuelta import vuelta_chances
from guinote_agents.specs import PolicySource, policy_from
from guinote_agents.team import choice_of
from guinote_env import GuinoteError, View
from guinote_env.lowlevel import derive, state_of
from guinote_env.support.errors import brief, whole_number
from guinote_env.support.seeds import key_from
from guinote_env.text.names import ACTION_NAMES, action_number

WORLDS = 300
FEWEST_WORLDS = 64  # from which on the best action is searched for in full
Z = 1.96
_ROUND = 64  # worlds at a time, which bounds the memory
# Each purpose has its own worlds, so that no action is judged by the luck that got it picked.
CHOOSING, MEASURING, CONFIRMING = range(3)


@dataclass(frozen=True)
class Option:
    """One legal action. A margin is half the width of a 95% interval."""

    chance: float
    margin: float
    loss: float  # against the best action, and never negative
    loss_margin: float
    probability: float  # that the policy plays it


@dataclass(frozen=True)
class Appraisal:
    options: dict[str, Option]
    best: str  # the expert's choice. No other action has a higher chance

    @property
    def chances(self) -> dict[str, float]:
        return {action: option.chance for action, option in self.options.items()}


def key_for(view: View, seed: int, purpose: int) -> int:
    """The same wherever this view comes up, and another at the hand's next turn."""
    return derive(derive(key_from(seed), state_of(view)["log_length"].item()), purpose)


def trial_of(view: View, policy: AnyPolicy, worlds: int, key: int, actions: list[int]) -> Trial:
    rules = view.rules
    solver = new_solver(vuelta_chances(rules.players, rules.deck))
    player, believer = (each.for_players(rules.players) for each in (policy, BELIEVER))
    trial = Trial(player, believer, solver, state_of(view), key, worlds)
    while trial.played < trial.size:
        trial.play(actions, _ROUND)
    return trial


def margin_of(estimate: Estimate, trial: Trial) -> float:
    """Even where all the worlds agree, one more might not."""
    return 0.0 if trial.is_exact else Z * math.hypot(estimate.error, 1 / trial.size)


def best_action(view: View, policy: AnyPolicy, seed: int = 0, worlds: int = WORLDS) -> str:
    """The one answer of hints, advice and reviews."""
    expert = ExpertAgent.over(policy, EXPERT_WORLDS * min(worlds, FEWEST_WORLDS) // FEWEST_WORLDS)
    expert.reset(key_for(view, seed, CHOOSING) % 2**32)
    return choice_of(expert, view)


def appraise(
    view: View, *, policy: PolicySource = "policy", worlds: int = WORLDS, seed: int = 0
) -> Appraisal:
    """For the mover's view. The chances hold if every seat goes on to play like `policy`."""
    if not isinstance(view, View):
        raise GuinoteError(f"appraise takes game.view(game.to_move), not {brief(view)}")
    policy, worlds = policy_from(policy), whole_number("worlds", worlds, 2, MAX_BUDGET)
    policy.probabilities(view)  # refuses a view that it cannot play
    trial = measure(view, policy, worlds, seed)
    return appraisal_of(view, policy, trial, best_in(trial, view, policy, worlds, seed))


def measure(view: View, policy: AnyPolicy, worlds: int, seed: int) -> Trial:
    actions = list(map(action_number, view.legal_actions))
    return trial_of(view, policy, worlds, key_for(view, seed, MEASURING), actions)


def best_in(trial: Trial, view: View, policy: AnyPolicy, worlds: int, seed: int) -> str:
    best = action_number(best_action(view, policy, seed, worlds))
    if worlds > EXPERT_WORLDS:  # now the trial sees further than the expert
        best = trial.clear_best(list(map(action_number, view.legal_actions)), best, Z)
    return ACTION_NAMES[best]


def appraisal_of(view: View, policy: AnyPolicy, trial: Trial, best: str) -> Appraisal:
    shares = policy.probabilities(view).items()
    return Appraisal({name: option_of(trial, name, best, share) for name, share in shares}, best)


def option_of(trial: Trial, action: str, best: str, probability: float) -> Option:
    pair = action_number(best), action_number(action)
    highest, measured = map(trial.chance, pair)
    chance = min(measured.mean, highest.mean)
    loss_margin = 0.0 if action == best else margin_of(trial.gain(*pair), trial)
    margin = margin_of(measured, trial)
    return Option(chance, margin, highest.mean - chance, loss_margin, probability)
