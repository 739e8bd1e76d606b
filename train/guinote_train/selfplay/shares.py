"""A run's hands, shared out among its workers in turn, and joined again for its checkpoint."""

from collections.abc import Sequence

import numpy as np

from guinote_agents.policy.tensor_file import Arrays
from guinote_env import Agent, GuinoteError, Snapshot
from guinote_env.lowlevel import copy_rows, derive, hands_of, new_states
from guinote_train.networks.devices import Device
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.teachers import holds_records
from guinote_train.selfplay.env import SelfPlay, deal
from guinote_train.selfplay.players import player_for
from guinote_train.selfplay.pool import lineups, seated
from guinote_train.selfplay.records import RecordedPlay, read_decisions

Environment = SelfPlay | RecordedPlay

_DEALS_STREAM = 0


def environments(
    run: Checkpoint,
    device: Device,
    needs: set[str],
    past: Agent,
    ranks: Sequence[int],
    workers: int,
) -> list[Environment]:
    """For these `ranks` among the run's `workers`."""
    recipe, size = run.recipe, run.recipe.ppo.hands
    shares = [np.arange(rank, size, workers) for rank in ranks]
    if recipe.teacher and holds_records(recipe.teacher):
        decisions = read_decisions(recipe, "history" in needs)
        return [RecordedPlay(decisions, len(rows), device.networks) for rows in shares]
    if stored := run.part("hands."):
        hands = Snapshot.from_arrays(stored)
    else:
        hands = deal(recipe.tables(), size, derive(recipe.seed, _DEALS_STREAM))
    if len(hands) != size:
        raise GuinoteError("the stored hands do not fit the run's settings")
    found: list[Environment] = []
    for rank, rows in zip(ranks, shares, strict=True):
        # Each worker loads its own agents, since a user's need not be safe in threads.
        own, teacher = lineups(run, past)[rank::workers], None
        if recipe.teacher:
            agent = seated(run, "teacher", recipe.teacher)[0]
            teacher = player_for(agent, recipe.rules.players, device, teaches=True)
        states, keys = hands_of(hands)
        share = Snapshot(new_states(len(rows)), keys[rows])
        copy_rows(states, rows, hands_of(share)[0], np.arange(len(rows)))
        found.append(SelfPlay(share, own, device, needs=needs, teacher=teacher))
    return found


def joined(shares: Sequence[Snapshot]) -> Arrays:
    """From every worker's hands, in the order of their ranks."""
    if not shares:
        return {}
    size = sum(map(len, shares))
    states, keys = new_states(size), np.empty(size, np.int64)
    for rank, share in enumerate(shares):
        rows, (own_states, own_keys) = np.arange(rank, size, len(shares)), hands_of(share)
        copy_rows(own_states, np.arange(len(rows)), states, rows)
        keys[rows] = own_keys
    return Snapshot(states, keys).to_arrays()
