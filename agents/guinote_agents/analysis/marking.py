"""The verdict on a decision. Among many losses some are luck, so a mark needs fresh worlds."""

from dataclasses import replace

from guinote_agents.analysis.appraisal import (
    CONFIRMING,
    FEWEST_WORLDS,
    Appraisal,
    Option,
    appraisal_of,
    appraise,
    best_in,
    key_for,
    measure,
    option_of,
    trial_of,
)
from guinote_agents.analysis.verdicts import MARKS, Verdict
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.search.baselines import MAX_BUDGET
from guinote_env import Decision
from guinote_env.text.names import action_number

_SUSPECT = 0.75  # of its margin: the least loss that is measured again
_CONFIRMING_WORLDS = 3  # for each world of the appraisal


def verdict_on(decision: Decision, policy: AnyPolicy, worlds: int, seed: int) -> Verdict:
    appraisal = appraise(decision.view, policy=policy, worlds=worlds, seed=seed)
    return _confirmed(decision, appraisal, policy, worlds, seed)


def quick_verdict(decision: Decision, policy: AnyPolicy) -> Verdict:
    """The same mark sooner: where no action could earn it one, the one played stands as best."""
    _, _, view, played = decision
    trial, best = measure(view, policy, FEWEST_WORLDS, 0), played
    if any(_is_suspect(option_of(trial, played, other, 0)) for other in view.legal_actions):
        best = best_in(trial, view, policy, FEWEST_WORLDS, 0)
    return _confirmed(decision, appraisal_of(view, policy, trial, best), policy, FEWEST_WORLDS, 0)


def _is_suspect(played: Option) -> bool:
    return played.loss >= max(min(MARKS.values()), _SUSPECT * played.loss_margin)


def _confirmed(
    decision: Decision, appraisal: Appraisal, policy: AnyPolicy, worlds: int, seed: int
) -> Verdict:
    _, turn, view, played = decision
    options, best = appraisal.options, appraisal.best
    if _is_suspect(options[played]) and options[played].loss_margin:
        size, key = min(MAX_BUDGET, _CONFIRMING_WORLDS * worlds), key_for(view, seed, CONFIRMING)
        trial = trial_of(view, policy, size, key, [action_number(best), action_number(played)])
        fresh = {
            name: option_of(trial, name, best, options[name].probability) for name in (best, played)
        }
        options = _scaled(appraisal, fresh[best].chance) | fresh
    return Verdict(turn, view, played, Appraisal(options, best))


def _scaled(appraisal: Appraisal, highest: float) -> dict[str, Option]:
    """The options keep their proportions to the best one."""
    chances = appraisal.chances
    scaled = {name: highest * (chances[name] / chances[appraisal.best]) for name in chances}
    return {
        name: replace(option, chance=scaled[name], loss=highest - scaled[name])
        for name, option in appraisal.options.items()
    }
