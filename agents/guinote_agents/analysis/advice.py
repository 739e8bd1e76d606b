"""What an agent would do in a position, and what each action is worth."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev

from guinote_agents.analysis.appraisal import (
    CHOOSING,
    MEASURING,
    WORLDS,
    Measured,
    chance_in,
    gain_in,
    key_for,
    trial_of,
    unbeaten,
)
from guinote_agents.analysis.reconstruction import views_that_fit
from guinote_agents.analysis.situation import Situation
from guinote_agents.arena.intervals import student
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_agents.search.expert import ExpertAgent
from guinote_agents.specs import Entrant, agent_of
from guinote_agents.team import choice_of
from guinote_env import GuinoteError, View
from guinote_env.batch.asking import fresh_copy
from guinote_env.lowlevel import NONE, derive
from guinote_env.support.errors import brief
from guinote_env.support.seeds import key_from
from guinote_env.text.language import tr
from guinote_env.text.names import action_number, spoken

_RECONSTRUCTIONS = 12


@dataclass(frozen=True)
class Advice:
    """The result of `advise`. `print` shows it as `guinote advise` does.

    Attributes:
        action: The action that is advised.
        chances: The chance of winning the hand after each legal action, from 0 to 1.
        margins: Half the width of each chance's 95% interval.
        remarks: Sentences on how a `Situation` was understood.
    """

    action: str
    chances: dict[str, float]  # of winning the hand, after each legal action
    margins: dict[str, float]  # half the width of each one's 95% interval
    remarks: tuple[str, ...]  # on how a situation was understood

    def __str__(self) -> str:
        lines = [
            tr("Advice: {action}", action=spoken(self.action)),
            tr("Chance of winning the hand:"),
        ]
        lines += [
            f"  {spoken(action):<20}{chance:4.0%} ± {100 * self.margins[action]:.0f}"
            for action, chance in sorted(
                self.chances.items(), key=lambda pair: (-pair[1], pair[0] != self.action)
            )
        ]
        return "\n".join([*lines, *self.remarks])


def advise(position: View | Situation, agent: Entrant = "expert", seed: int = 0) -> Advice:
    """Ask an agent what to do, and measure the chance of winning after each legal action.

    For a situation, the agent is asked in several games that fit it, and its commonest choice is
    taken. The expert's choice gives way to an action that is measured as clearly better.

    Args:
        position: The view of the seat to move, or what a player knows at a real table.
        agent: The adviser: an agent, or a spec as `load` takes it. Whichever it is, the chances
            assume that every seat plays on like the shipped policy.
        seed: Decides the guesses at the hidden cards.

    Returns:
        The action, and each action's chance.

    Raises:
        GuinoteError: It is not that seat's turn, or no game fits the situation.

    Examples:
        >>> from guinote_agents import advise
        >>> from guinote_env import Game, Rules
        >>> view = Game(Rules(players=2), seed=7).view(0)
        >>> advise(view, "policy").action in view.legal_actions
        True
    """
    adviser, key = agent_of("agent", agent), key_from(seed)
    if isinstance(position, Situation):
        views, kept_order = views_that_fit(position, _RECONSTRUCTIONS, key)
        remarks = tuple(_remarks(position, views, kept_order))
    elif isinstance(position, View):
        views, remarks = [position], ()
    else:
        raise GuinoteError(f"advise takes a View or a Situation, not {brief(position)}")
    # A face-up card that was not named may allow an exchange in some pasts only.
    actions = [
        each for each in views[0].legal_actions if all(each in v.legal_actions for v in views)
    ]
    views = [view for view in views if view.legal_actions == actions] or views
    seeds = [key] if isinstance(position, View) else [derive(key, at) for at in range(len(views))]
    worlds, numbers = max(WORLDS // 3, WORLDS // len(views)), list(map(action_number, actions))
    votes, trials = Counter[str](), []
    for view, each in zip(views, seeds, strict=True):
        trials.append(
            trial_of(view, ShippedPolicy(0), worlds, key_for(view, each, MEASURING), numbers)
        )
        votes[choice_of(fresh_copy(adviser, key_for(view, each, CHOOSING)), view)] += 1

    def gain(action: str, over: str) -> Measured:
        return _pooled([gain_in(trial, action, over) for trial in trials])

    measured = {each: _pooled([chance_in(trial, each) for trial in trials]) for each in actions}
    chances = {action: each.mean for action, each in measured.items()}
    margins = {action: each.margin for action, each in measured.items()}
    choice = max(actions, key=lambda action: (votes[action], chances[action]))
    if isinstance(adviser, ExpertAgent):
        choice = unbeaten(choice, actions, gain)
    return Advice(choice, chances, margins, remarks)


def _pooled(pasts: list[Measured]) -> Measured:
    """Student's interval over the pasts. Where they happen to agree, their own margins remain."""
    if (count := len(pasts)) == 1:
        return pasts[0]
    means, margins = zip(*pasts, strict=True)
    between = student(count - 1) * stdev(means) / math.sqrt(count)
    return Measured(fmean(means), min(1.0, max(between, math.hypot(*margins) / count)))


def _remarks(situation: Situation, views: list[View], kept_order: bool) -> Iterator[str]:
    if not kept_order:
        yield tr("The played cards do not fit in the order given, so it was ignored.")
    if situation.parsed.points == NONE and situation.parsed.played:
        side = views[0].seat % 2
        ours, theirs = views[0].points[side], views[0].points[1 - side]
        message = "That order makes the points {ours}-{theirs}. If they are not, give the points."
        yield tr(message, ours=ours, theirs=theirs)
    if len({"exchange" in view.legal_actions for view in views}) > 1:
        yield tr("You may be able to exchange: give the face-up card as trumps.")
