"""What two partners' first cards are worth together."""

import numpy as np

from guinote_agents.policy.shipped import AnyPolicy
from guinote_env import Batch, Game
from guinote_env.lowlevel import derive

_ROUND = 512  # hands at a time, which bounds the memory


def chance_of_deal(game: Game, side: int, policy: AnyPolicy, worlds: int, key: int) -> float:
    """The side's share of hands won with its cards and the face-up one, the rest dealt anew."""
    rules, deal = game.rules, np.array(game.deals[0])
    start = Game(rules, deals=game.deals, leader=game.leader)
    kept = [
        str(start.face_up),
        *(card for seat in (side, side + 2) for card in start.view(seat).hand),
    ]
    unknown, rng, won = ~np.isin(deal, kept), np.random.default_rng(key), 0
    for first in range(0, worlds, _ROUND):
        batch = Batch(rules, min(_ROUND, worlds - first), seed=0, autoreset=False)
        for row in range(len(batch)):
            deal[unknown] = rng.permutation(deal[unknown])
            seed = derive(key, first + row)
            batch.restore(Game(rules, seed, deals=[deal.tolist()], leader=game.leader), [row])
        won += _play_out(batch, policy).count(side)
    return won / worlds


def _play_out(batch: Batch, policy: AnyPolicy) -> list[int | None]:
    step, actions = batch.observe(), np.zeros(len(batch), np.int64)
    while len(rows := np.flatnonzero(~step.done)):
        actions[rows] = policy.act_batch(batch.views(rows), rows)
        step = batch.step(actions)
    return [batch.game(row).winner for row in range(len(batch))]
