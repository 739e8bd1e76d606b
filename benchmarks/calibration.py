"""Whether a review's chances come true: `python -m benchmarks.calibration [--write]`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.page import publish, table
from benchmarks.strength import FINAL_SEED
from guinote_agents import self_play
from guinote_agents.analysis.appraisal import WORLDS, trial_of
from guinote_agents.analysis.reviewing import choices_in
from guinote_agents.arena.intervals import proportion_interval
from guinote_agents.parallel.pools import in_order
from guinote_agents.policy.shipped import ShippedPolicy
from guinote_env import Record, Rules
from guinote_env.lowlevel import derive
from guinote_env.support.threads import thread_count
from guinote_env.text.names import action_number

HANDS = 10_000  # for each number of players


def predicted_and_won(numbered: tuple[int, Record]) -> tuple[float, bool]:
    """Of one decision in the hand, so that all the cases are independent."""
    key, record = derive(FINAL_SEED, numbered[0]), numbered[1]
    choices = choices_in(record, None)
    decision = choices[key % len(choices)]
    action = action_number(decision.action)
    trial = trial_of(decision.view, ShippedPolicy(0), WORLDS, key, [action])
    return trial.chance(action).mean, record.winner == decision.view.seat % 2


def rows(chances: np.ndarray, won: np.ndarray) -> list[list[str]]:
    tenths, found = np.minimum(9, (10 * chances).astype(int)), []
    for tenth in range(10):
        predicted, results = chances[tenths == tenth].mean(), won[tenths == tenth]
        share = "{:.1%} ({:.1%} to {:.1%})".format(results.mean(), *proportion_interval(results))
        span, gap = f"{10 * tenth}% to {10 * tenth + 10}%", 100 * (results.mean() - predicted)
        found.append([span, f"{len(results):,}", f"{predicted:.1%}", share, f"{gap:+.1f}"])
    return found


if __name__ == "__main__":
    tables = (self_play("policy", Rules(players=each), HANDS, FINAL_SEED) for each in (2, 4))
    records, workers = (each for hands in tables for each in hands), thread_count("workers", None)
    with ThreadPoolExecutor(workers) as pool:
        cases = np.array(list(in_order(pool, predicted_and_won, enumerate(records), 8 * workers)))
    header = ["chance given", "decisions", "mean", "won (95% interval)", "gap, points"]
    publish("calibration", table(header, rows(*cases.T)))
