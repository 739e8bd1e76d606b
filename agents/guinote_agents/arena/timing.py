"""How long an agent takes over a move."""

import time

import numpy as np

from guinote_agents.team import choice_of, members_of
from guinote_env import Agent, Game, Rules
from guinote_env.batch.asking import fresh_copy
from guinote_env.lowlevel import derive

_TIMING_STREAM = -12


def move_seconds(agent: Agent, rules: Rules, moves: int, seed: int) -> list[float]:
    """Of `act` on one core, in self-play, for turns with a choice. The first hand only warms up."""
    members, seconds, hand = members_of(agent, rules), list[float](), 0
    while len(seconds) < moves:
        key = derive(derive(seed, _TIMING_STREAM), hand)
        game = Game(rules, key)
        seats = [fresh_copy(members[seat // 2], derive(key, seat)) for seat in range(rules.players)]
        while game.to_move is not None and len(seconds) < moves:
            view, start = game.view(game.to_move), time.perf_counter()
            action = choice_of(seats[view.seat], view, f"timed deal {hand}, ")
            if hand and len(view.legal_actions) > 1:
                seconds.append(time.perf_counter() - start)
            game.apply(action)
        hand += 1
    return seconds


def summarise(seconds: list[float]) -> dict[str, float]:
    """The mean and the 99th percentile, in milliseconds."""
    return {
        "ms_mean": 1000 * float(np.mean(seconds)),
        "ms_p99": 1000 * float(np.quantile(seconds, 0.99)),
    }
