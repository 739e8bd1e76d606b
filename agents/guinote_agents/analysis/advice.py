"""What an agent would do in a position, and what each action is worth."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev

from guinote_agents.analysis.appraisal import WORLDS, Z, appraise
from guinote_agents.analysis.reconstruction import views_that_fit
from guinote_agents.analysis.situation import Situation
from guinote_agents.arena.duplicate import Entrant, agent_of
from guinote_agents.team import choice_of
from guinote_env import GuinoteError, View
from guinote_env.batch.asking import fresh_copy
from guinote_env.lowlevel import NONE, derive
from guinote_env.support.errors import brief
from guinote_env.support.seeds import key_from
from guinote_env.text.names import spoken

_RECONSTRUCTIONS = 12


@dataclass(frozen=True)
class Advice:
    action: str
    chances: dict[str, float]  # of winning the hand, after each legal action
    margins: dict[str, float]  # half the width of each one's 95% interval
    remarks: tuple[str, ...]  # on how a situation was understood

    def __str__(self) -> str:
        lines = [f"Advice: {spoken(self.action)}", "Chance of winning the hand:"]
        lines += [
            f"  {spoken(action):<20}{chance:4.0%} ± {100 * self.margins[action]:.0f}"
            for action, chance in sorted(self.chances.items(), key=lambda pair: -pair[1])
        ]
        return "\n".join([*lines, *self.remarks])


def advise(position: View | Situation, agent: Entrant = "expert", seed: int = 0) -> Advice:
    """The agent's choice. For a situation it is the commonest over several pasts that fit."""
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
    keys = [derive(key, index) for index in range(len(views))]
    worlds = max(WORLDS // 3, WORLDS // len(views))
    votes, options = Counter[str](), []
    for view, each in zip(views, keys, strict=True):
        options.append(appraise(view, worlds=worlds, seed=each).options)
        votes[choice_of(fresh_copy(adviser, each), view)] += 1

    chances = {action: fmean(each[action].chance for each in options) for action in actions}
    margins = {action: options[0][action].margin for action in actions}
    if len(options) > 1:
        for action in actions:
            margins[action] = (
                Z * stdev(each[action].chance for each in options) / len(options) ** 0.5
            )
    choice = max(actions, key=lambda action: (votes[action], chances[action]))
    return Advice(choice, chances, margins, remarks)


def _remarks(situation: Situation, views: list[View], kept_order: bool) -> Iterator[str]:
    if not kept_order:
        yield "The played cards do not fit in the order given, so it was ignored."
    if situation.parsed.points == NONE and situation.parsed.played:
        side = views[0].seat % 2
        ours, theirs = views[0].points[side], views[0].points[1 - side]
        yield f"That order makes the points {ours}-{theirs}. If they are not, give the points."
    if len({"exchange" in view.legal_actions for view in views}) > 1:
        yield "You may be able to exchange: give the face-up card as trumps."
