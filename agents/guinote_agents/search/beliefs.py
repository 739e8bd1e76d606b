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


def weigh(
    policy: Policy, worlds: States, seat: int, key: int, effort: int, fewest: float
) -> Weights:
    """Go back through this deal's plays, until the policy has been asked about `effort` views.

    It also stops before a play that would leave an effective sample size under `fewest`.
    """
    weights = np.ones(len(worlds))
    earlier, views = new_states(len(worlds)), new_states(len(worlds))
    for index in plays_of_others(worlds, seat).tolist():
        if effort <= 0:
            break
        rows = views_before(worlds, weights, index, earlier, views)
        probabilities = policy.batch_probabilities(views_from(views[: len(rows)]))
        updated = reweighted(worlds, weights, index, rows, views, probabilities)
        if is_degenerate(updated, fewest):
            break
        weights, effort = updated, effort - len(rows)
        prune(weights, derive(key, index))
    return weights
