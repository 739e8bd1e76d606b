"""The chance of winning after each legal action, from what one seat knows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from guinote_agents.arena.intervals import student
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
from guinote_env.text.names import action_number

WORLDS = 300
FEWEST_WORLDS = 64  # from which on the best action is searched for in full
_ROUND = 64  # worlds at a time, which bounds the memory
# Each purpose has its own worlds, so that neither a choice nor a mark is judged by its own luck.
CHOOSING, MEASURING, CONFIRMING, TOTALLING = range(4)


class Measured(NamedTuple):
    mean: float
    margin: float  # half the width of its 95% interval


@dataclass(frozen=True)
class Option:
    """One legal action. A margin is half the width of a 95% interval."""

    chance: float
    margin: float
    loss: float  # against the best action. Chance can make it negative
    loss_margin: float
    probability: float  # that the policy plays it


@dataclass(frozen=True)
class Appraisal:
    """The result of `appraise`: what each legal action is worth.

    Attributes:
        options: By action: its `chance` of winning the hand, its `loss` of chance against the best
            action, and the `probability` that the policy plays it. `margin` and `loss_margin` are
            half the widths of the first two's 95% intervals.
        best: The expert's choice, unless another action was measured as clearly better.
    """

    options: dict[str, Option]
    best: str  # the expert's choice, unless another action was measured as clearly better

    @property
    def chances(self) -> dict[str, float]:
        """The chance of winning the hand after each legal action, from 0 to 1."""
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


def chance_in(trial: Trial, action: str) -> Measured:
    return with_margin(trial, trial.chance(action_number(action)))


def gain_in(trial: Trial, action: str, over: str) -> Measured:
    return with_margin(trial, trial.gain(action_number(action), action_number(over)))


def with_margin(trial: Trial, estimate: Estimate) -> Measured:
    if trial.is_exact:
        return Measured(estimate.mean, 0.0)
    count = max(2, trial.distinct)
    error = math.hypot(estimate.error, 1 / count)  # where all of them agree, one more might not
    return Measured(estimate.mean, min(1.0, student(count - 1) * error))


def unbeaten(choice: str, actions: Sequence[str], gain: Callable[[str, str], Measured]) -> str:
    """The choice, or a better one if that is ahead by more than its margin.

    The highest figure alone would often be the luckiest, and a worse action than the expert's.
    """
    gains = {action: gain(action, choice) for action in actions}
    ahead = {action: each.mean for action, each in gains.items() if each.mean > each.margin}
    return unbeaten(max(ahead, key=ahead.__getitem__), actions, gain) if ahead else choice


def appraise(
    view: View, *, policy: PolicySource = "policy", worlds: int = WORLDS, seed: int = 0
) -> Appraisal:
    """Measure the chance of winning the hand after each legal action, from what the seat knows.

    Args:
        view: The view of the seat to move.
        policy: How every seat is assumed to play on: "policy", a policy file, a run, a torch
            module, or an agent with `probabilities`.
        worlds: How many guesses at the hidden cards to play out. More give narrower margins.
        seed: Decides those guesses.

    Returns:
        Each action's chance, and the best action.

    Raises:
        GuinoteError: It is not that seat's turn, or the policy is not for this table.

    Examples:
        >>> from guinote_agents import appraise
        >>> from guinote_env import Game
        >>> view = Game(seed=7).view(0)
        >>> sorted(appraise(view, worlds=16).chances) == sorted(view.legal_actions)
        True
    """
    if not isinstance(view, View):
        raise GuinoteError(f"appraise takes game.view(game.to_move), not {brief(view)}")
    policy, worlds = policy_from(policy), whole_number("worlds", worlds, 2, MAX_BUDGET)
    policy.probabilities(view)  # refuses a view that it cannot play
    trial = measure(view, policy, worlds, seed)
    return appraisal_of(view, policy, trial, best_in(trial, view, policy, worlds, seed))


def measure(
    view: View, policy: AnyPolicy, worlds: int, seed: int, purpose: int = MEASURING
) -> Trial:
    actions = list(map(action_number, view.legal_actions))
    return trial_of(view, policy, worlds, key_for(view, seed, purpose), actions)


def best_in(trial: Trial, view: View, policy: AnyPolicy, worlds: int, seed: int) -> str:
    """The one answer of hints, advice and reviews."""
    expert = ExpertAgent(0, policy, EXPERT_WORLDS * min(worlds, FEWEST_WORLDS) // FEWEST_WORLDS)
    expert.reset(key_for(view, seed, CHOOSING) % 2**32)
    return unbeaten(choice_of(expert, view), view.legal_actions, partial(gain_in, trial))


def appraisal_of(view: View, policy: AnyPolicy, trial: Trial, best: str) -> Appraisal:
    shares = policy.probabilities(view).items()
    return Appraisal({name: option_of(trial, name, best, share) for name, share in shares}, best)


def option_of(trial: Trial, action: str, best: str, probability: float) -> Option:
    loss = Measured(0.0, 0.0) if action == best else gain_in(trial, best, action)
    return Option(*chance_in(trial, action), *loss, probability)
