"""Weighing worlds by how likely a policy finds the other seats' plays in them."""

import numpy as np

from guinote_agents.policy.agent import Policy
from guinote_agents.search.kernels.beliefs import (
    Weights,
    is_degenerate,
    plays_of_others,
    prune,
    reweighted,
    views_before,
)
from guinote_env.lowlevel import States, derive, new_states, views_from
from guinote_env.support.stopping import in_parts

WORLDS_AT_ONCE = 4096


def weigh(
    policy: Policy, worlds: States, seat: int, key: int, effort: int, fewest: float
) -> Weights:
    """Go back through this deal's plays, until the policy has been asked about `effort` views.

    It also stops before a play that would leave an effective sample size under `fewest`.
    """
    weights = np.ones(len(worlds))
    earlier, views = (new_states(min(len(worlds), WORLDS_AT_ONCE)) for _ in range(2))
    for index in plays_of_others(worlds, seat).tolist():
        if effort <= 0:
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
        prune(weights, derive(key, index))
    return weights
