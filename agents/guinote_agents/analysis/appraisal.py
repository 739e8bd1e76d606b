"""The chance of winning after each legal action, from what one seat knows."""

import math
from dataclasses import dataclass

from guinote_agents.analysis.correction import CorrectedTrial
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.search.baselines import MAX_BUDGET
from guinote_agents.search.kernels.solver import new_solver
from guinote_agents.search.trial import Estimate, Trial
from guinote_agents.search.vuelta import vuelta_chances
from guinote_agents.specs import load
from guinote_env import GuinoteError, View
from guinote_env.lowlevel import state_of
from guinote_env.support.errors import brief, whole_number
from guinote_env.support.files import Where
from guinote_env.support.seeds import key_from
from guinote_env.text.names import ACTION_NAMES, action_number

WORLDS = 300
Z = 1.96
_ROUND = 64  # worlds at a time, which bounds the memory


@dataclass(frozen=True)
class Option:
    """One legal action. A margin is half the width of a 95% interval."""

    chance: float
    margin: float
    loss: float  # against the best action; noise can make it negative
    loss_margin: float
    probability: float  # that the policy plays it


@dataclass(frozen=True)
class Appraisal:
    options: dict[str, Option]
    best: str  # the policy's choice, unless another is clearly better

    @property
    def chances(self) -> dict[str, float]:
        return {action: option.chance for action, option in self.options.items()}


def policy_from(policy: AnyPolicy | Where) -> AnyPolicy:
    agent = policy if isinstance(policy, AnyPolicy) else load(policy, 0)
    if not isinstance(agent, AnyPolicy):
        raise GuinoteError(f"analysis needs `policy`, a policy file or a run, not {brief(policy)}")
    return agent


def trial_of(view: View, policy: AnyPolicy, worlds: int, key: int, actions: list[int]) -> Trial:
    rules = view.rules
    solver = new_solver(vuelta_chances(rules.players, rules.deck))
    trial = CorrectedTrial(policy.for_players(rules.players), solver, state_of(view), key, worlds)
    while trial.played < trial.size:
        trial.play(actions, _ROUND)
    return trial


def appraise(
    view: View, *, policy: AnyPolicy | Where = "policy", worlds: int = WORLDS, seed: int = 0
) -> Appraisal:
    """For the mover's view. The chances hold if every seat goes on to play like `policy`."""
    if not isinstance(view, View):
        raise GuinoteError(f"appraise takes game.view(game.to_move), not {brief(view)}")
    policy, worlds = policy_from(policy), whole_number("worlds", worlds, 2, MAX_BUDGET)
    probabilities = policy.probabilities(view)
    actions = [action_number(name) for name in probabilities]
    trial = trial_of(view, policy, worlds, key_from(seed), actions)
    usual = action_number(max(probabilities, key=probabilities.__getitem__))
    best = trial.clear_best(actions, usual, Z)

    def margin(estimate: Estimate) -> float:
        """Even where all the worlds agree, one more might not."""
        return 0.0 if trial.is_exact else Z * math.hypot(estimate.error, 1 / worlds)

    options = {}
    for action, (name, probability) in zip(actions, probabilities.items(), strict=True):
        chance, loss = trial.chance(action), trial.gain(best, action)
        loss_margin = 0.0 if action == best else margin(loss)
        options[name] = Option(chance.mean, margin(chance), loss.mean, loss_margin, probability)
    return Appraisal(options, ACTION_NAMES[best])
