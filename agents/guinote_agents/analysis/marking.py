"""The verdict on a decision. Among many losses some are luck, so a mark needs fresh worlds."""

from dataclasses import replace

from guinote_agents.analysis.appraisal import (
    CONFIRMING,
    FEWEST_WORLDS,
    TOTALLING,
    Appraisal,
    Option,
    appraisal_of,
    appraise,
    best_in,
    gain_in,
    key_for,
    measure,
    option_of,
    trial_of,
)
from guinote_agents.analysis.reasons import reasons_for
from guinote_agents.analysis.verdicts import MARKS, Verdict
from guinote_agents.policy.shipped import AnyPolicy
from guinote_agents.search.baselines import MAX_BUDGET
from guinote_env import Decision, View
from guinote_env.text.names import action_number

_SUSPECT = 0.75  # of its margin: the least loss that is measured again
_CONFIRMING_WORLDS = 3  # for each world of the appraisal


def verdict_on(decision: Decision, policy: AnyPolicy, worlds: int, seed: int) -> Verdict:
    appraisal = appraise(decision.view, policy=policy, worlds=worlds, seed=seed)
    return _confirmed(decision, appraisal, policy, worlds, seed)


def quick_hint(view: View, policy: AnyPolicy) -> str:
    """From the same worlds as the quick verdict, which therefore never marks it."""
    return appraise(view, policy=policy, worlds=FEWEST_WORLDS).best


def quick_verdict(decision: Decision, policy: AnyPolicy) -> Verdict:
    """The same mark sooner: where no action could earn it one, the one played stands as best."""
    _, _, view, played = decision
    trial, best = measure(view, policy, FEWEST_WORLDS, 0), played
    if any(_is_suspect(option_of(trial, played, other, 0)) for other in view.legal_actions):
        best = best_in(trial, view, policy, FEWEST_WORLDS, 0)
    return _confirmed(decision, appraisal_of(view, policy, trial, best), policy, FEWEST_WORLDS, 0)


def fresh_loss(verdict: Verdict, policy: AnyPolicy, worlds: int, seed: int) -> float:
    """For sums. Verdicts measure only high losses again, so theirs would add up too low."""
    view, pair = verdict.view, (verdict.appraisal.best, verdict.action)
    if not verdict.played.loss_margin:
        return verdict.played.loss
    key = key_for(view, seed, TOTALLING)
    return gain_in(trial_of(view, policy, worlds, key, list(map(action_number, pair))), *pair).mean


def _is_suspect(played: Option) -> bool:
    return played.loss >= max(min(MARKS.values()), _SUSPECT * played.loss_margin)


def _confirmed(
    decision: Decision, appraisal: Appraisal, policy: AnyPolicy, worlds: int, seed: int
) -> Verdict:
    _, turn, view, played = decision
    if not _is_suspect(appraisal.options[played]):
        return Verdict(turn, view, played, appraisal)
    # Every action again, so that the figures shown together come from the same worlds.
    trial = measure(view, policy, min(MAX_BUDGET, _CONFIRMING_WORLDS * worlds), seed, CONFIRMING)
    verdict = Verdict(turn, view, played, appraisal_of(view, policy, trial, appraisal.best))
    if verdict.mark is None:
        return verdict
    return replace(verdict, reasons=reasons_for(trial, view, appraisal.best, played))
