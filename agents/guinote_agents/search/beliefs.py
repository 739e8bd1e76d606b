"""Likely worlds: drawn from a network's belief, and weighed by the other seats' plays."""

from typing import NamedTuple

import numpy as np

from guinote_agents.policy.agent import Policy
from guinote_agents.search.kernels.beliefs import (
    Weights,
    belief_scores,
    is_degenerate,
    own_card_back,
    plays_of_others,
    prune,
    resample,
    reweighted,
    view_before,
    views_before,
)
from guinote_agents.search.kernels.sampling import draw_worlds, hides_nothing
from guinote_env.lowlevel import NONE, Ints, States, derive, new_states, views_from
from guinote_env.support.stopping import in_parts

WORLDS_AT_ONCE = 4096
PROPOSALS = 4  # uniform worlds that the belief scores, for each one that is drawn
_WEIGHED_TRICKS = {2: 2, 4: 4}  # by players


class Candidates(NamedTuple):
    worlds: States
    weights: Weights
    since: int = NONE  # the weights allow for the log up to here


def uniform_candidates(view: States, size: int, key: int) -> Candidates:
    return Candidates(_numbered_worlds(view, np.arange(size), key), np.ones(size))


def believed_candidates(believer: Policy, view: States, size: int, key: int) -> Candidates:
    """By the belief of a few tricks ago, so that weighing the plays since counts none twice."""
    since = own_card_back(view, view["seat"].item(), _WEIGHED_TRICKS[view["players"].item()])
    if since == NONE or hides_nothing(view[0]) or view["deck"].item() not in believer.header.decks:
        return uniform_candidates(view, size, key)
    logits = believer.belief_logits(view_before(view, since))
    proposals = np.arange(PROPOSALS * size)
    parts = in_parts(len(proposals), WORLDS_AT_ONCE)
    scores = np.hstack([belief_scores(view, since, logits, key, proposals[each]) for each in parts])
    numbers, counts = np.unique(resample(np.exp(scores - scores.max()), size), return_counts=True)
    return Candidates(_numbered_worlds(view, numbers, key), counts.astype(np.float64), since)


def _numbered_worlds(view: States, numbers: Ints, key: int) -> States:
    worlds = new_states(len(numbers))
    for part in in_parts(len(numbers), WORLDS_AT_ONCE):
        draw_worlds(view, worlds[part], key, numbers[part])
    return worlds


def weigh(
    policy: Policy, candidates: Candidates, seat: int, key: int, effort: int, fewest: float
) -> Weights:
    """Go back through this deal's plays, until the policy has been asked about `effort` views.

    It also stops before a play that would leave an effective sample size under `fewest`.
    """
    worlds, weights, since = candidates
    earlier, views = (new_states(min(len(worlds), WORLDS_AT_ONCE)) for _ in range(2))
    for index in plays_of_others(worlds, seat).tolist():
        if effort <= 0 or index < since:
            break
        updated = np.empty_like(weights)
        for part in in_parts(len(worlds), WORLDS_AT_ONCE):
            these = worlds[part], weights[part], index
            rows = views_before(*these, earlier, views)
            probabilities = policy.batch_probabilities(views_from(views[: len(rows)]))
            updated[part] = reweighted(*these, rows, views, probabilities)
            effort -= len(rows)
        if is_degenerate(updated, fewest):
            break
        weights = updated
        prune(weights, int(np.count_nonzero(weights)), derive(key, index))
    return weights
