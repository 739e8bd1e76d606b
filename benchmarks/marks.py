"""Whether a review's marks hold: `python -m benchmarks.marks [--write]`."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.page import publish, table
from benchmarks.strength import FINAL_SEED
from guinote_agents import self_play
from guinote_agents.analysis.appraisal import trial_of
from guinote_agents.analysis.marking import quick_verdict
from guinote_agents.analysis.reviewing import choices_in
from guinote_agents.analysis.verdicts import MARKS, Verdict
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_env import Record, Rules, View
from guinote_env.lowlevel import derive
from guinote_env.support.threads import thread_count
from guinote_env.text.names import action_number

HANDS = {"policy": 40, "heuristic": 60}  # for each number of players
CHECKING_WORLDS, _SCREENING_WORLDS, _SCREENED_LOSS = 1500, 100, 0.08


def checked_loss(view: View, better: str, played: str, key: int) -> float:
    pair = [action_number(better), action_number(played)]
    return trial_of(view, ShippedPolicy(0), CHECKING_WORLDS, key, pair).gain(*pair).mean


def is_blunder(verdict: Verdict, key: int) -> bool:
    """Against any action, and whatever the review found."""
    view, actions = verdict.view, list(map(action_number, verdict.view.legal_actions))
    trial = trial_of(view, ShippedPolicy(0), _SCREENING_WORLDS, derive(key, 0), actions)
    gains = {
        name: trial.gain(number, action_number(verdict.action)).mean
        for name, number in zip(view.legal_actions, actions, strict=True)
    }
    better = max(gains, key=gains.__getitem__)
    return (
        gains[better] >= _SCREENED_LOSS
        and checked_loss(view, better, verdict.action, derive(key, 1)) >= MARKS["blunder"]
    )


def tally(agent: str, number: int, record: Record) -> Counter[str]:
    """Of one seat's decisions. Those that are solved exactly cannot be wrong, and are left out."""
    counts = Counter[str]()
    decisions = choices_in(record, number % record.rules.players)
    verdicts = [quick_verdict(each, ShippedPolicy(0)) for each in decisions]
    for verdict in (each for each in verdicts if each.played.margin):
        key = derive(derive(FINAL_SEED, number), verdict.turn)
        counts["decisions"] += 1
        if verdict.mark:
            loss = checked_loss(verdict.view, verdict.appraisal.best, verdict.action, key)
            counts.update(marks=1, failed=loss < verdict.played.loss / 3)
        if agent == "heuristic" and is_blunder(verdict, key):
            counts.update(blunders=1, found=verdict.mark is not None)
    return counts


def row(agent: str, players: int) -> list[str]:
    records = list(self_play(agent, Rules(players=players), HANDS[agent], FINAL_SEED))
    with ThreadPoolExecutor(thread_count("workers", None)) as pool:
        counts = sum(pool.map(partial(tally, agent), range(len(records)), records), Counter[str]())
    return [
        *(f"`{agent}`", str(players), str(len(records)), f"{counts['decisions']:,}"),
        f"{counts['failed']} of {counts['marks']}",
        f"{counts['found']} of {counts['blunders']}" if agent == "heuristic" else "",
    ]


if __name__ == "__main__":
    header = ["player", "players", "hands", "decisions", "marks that fail", "blunders marked"]
    rows = [row(agent, players) for agent in HANDS for players in (2, 4)]
    publish("marks", table(header, rows))
