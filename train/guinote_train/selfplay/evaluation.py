"""How a run's actor is doing, on the same deals each time, played on the run's own device."""

from collections.abc import Iterator, Mapping
from statistics import fmean

import torch
from torch import Tensor

from guinote_agents.arena.duplicate import by_seat
from guinote_env import Agent, Rules, Snapshot
from guinote_env.lowlevel import derive
from guinote_env.support.stopping import in_parts
from guinote_train.learning.rollout import sample_actions
from guinote_train.networks.devices import Device
from guinote_train.networks.interface import Network
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.selfplay.env import Lineup, SelfPlay, deal
from guinote_train.selfplay.players import player_for
from guinote_train.selfplay.pool import seated

_EVALUATION_STREAM, _HELD_OUT_STREAM = 2, 3
# They bound a large network's memory.
_ROWS_AT_ONCE, _ROWS_AT_ONCE_ON_A_GPU = 1024, 2**14


def logged_opponents(run: Checkpoint) -> dict[str, tuple[Agent, ...]]:
    """By spec, who sits in the other side's seats."""
    return {spec: seated(run, "log.opponents", spec) for spec in run.recipe.log.opponents}


def win_rate(run: Checkpoint, actor: Agent, opponents: tuple[Agent, ...], device: Device) -> float:
    """Each deal is played twice, with the sides swapped."""
    rules, outcomes, ours = run.recipe.rules, list[float](), (actor,) * len(opponents)
    for key, start in _deals(run, [rules], _EVALUATION_STREAM, device):
        for sign, sides in ((1, (ours, opponents)), (-1, (opponents, ours))):
            lineups = [Lineup(tuple(by_seat(sides)))] * len(start)
            env = SelfPlay(start, lineups, device, autoreset=False)
            env.begin(key)  # with no seat for the learner, that plays them to the end
            outcomes += (sign * env.hands.rewards[:, 0]).tolist()
    return (1 + fmean(outcomes)) / 2


@torch.no_grad()
def teachers_decisions(
    run: Checkpoint, actor: Network, device: Device
) -> Iterator[dict[str, Tensor]]:
    """Some at a time, from whole hands that training never deals."""
    recipe, players = run.recipe, run.recipe.rules.players
    teacher = player_for(seated(run, "teacher", str(recipe.teacher))[0], players, device)
    for key, start in _deals(run, recipe.tables(), _HELD_OUT_STREAM, device):
        lineups = [Lineup((None,) * players)] * len(start)
        env = SelfPlay(start, lineups, device, needs=actor.needs, teacher=teacher, autoreset=False)
        env.begin(key)
        while (is_playing := (seen := env.observe())["weight"] > 0).any():
            policy = env.advice()["teacher_policy"]
            seen["action"] = sample_actions(policy, seen["action_mask"], seen["action_noise"])
            yield {name: column[is_playing] for name, column in seen.items()}
            env.step(seen["action"])


@torch.no_grad()
def agreement(actor: Network, decisions: Iterator[Mapping[str, Tensor]]) -> float:
    """The share of these decisions in which the actor's best action is the one that was taken."""
    hits = total = 0
    for rows in decisions:
        logits = actor(actor.encode(rows))["logits"]
        best = torch.where(rows["action_mask"], logits, -torch.inf).argmax(dim=1)
        hits, total = hits + int((best == rows["action"]).sum()), total + len(best)
    return hits / total


def _deals(
    run: Checkpoint, tables: list[Rules], stream: int, device: Device
) -> Iterator[tuple[int, Snapshot]]:
    """Some at a time, with a key for the players' chances."""
    at_once = _ROWS_AT_ONCE_ON_A_GPU if device.is_gpu else _ROWS_AT_ONCE
    for part in in_parts(run.recipe.log.evaluation_deals, at_once):
        key = derive(derive(run.recipe.seed, stream), part.start)
        yield derive(key, 0), deal(tables, part.stop - part.start, derive(key, 1))
