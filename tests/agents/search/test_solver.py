import random

import numpy as np
import pytest

from guinote_agents import load
from guinote_agents.search import vuelta
from guinote_agents.search.kernels.solver import new_solver, solve
from guinote_env import Game, Rules
from tests.support import SAMPLES, SMALL, TABLES, positions, table_id, with_every_option

HEURISTIC = load("heuristic")


def brute_force(game, in_vuelta, met):
    """Side 0's chance, from every legal action of the public game."""
    if game.winner is not None:
        return 1 - game.winner
    if game.vuelta != in_vuelta:
        chances, side = vuelta.vuelta_chances(game.rules.players, game.rules.deck), game.to_move % 2
        chance = chances[game.points[side], game.points[1 - side]]
        return 1 - chance if side else chance
    return (min if game.to_move % 2 else max)(after_each_action(game, in_vuelta, met).values())


def after_each_action(game, in_vuelta, met):
    values = {}
    for action in game.legal_actions():
        twin = game.copy()
        twin.apply(action)
        met.add(action.split()[0])
        values[action] = brute_force(twin, in_vuelta, met)
    return values


def endings(rules, seed, cards):
    """Each deal's first position with an empty stock and at most so many cards in hands."""
    rng, game, done = random.Random(seed), Game(rules, seed), set()
    while game.to_move is not None:
        left = sum(len(game.view(seat).hand) for seat in range(rules.players))
        if game.stock == 0 and left <= cards and game.vuelta not in done:
            done.add(game.vuelta)
            yield game.copy()
        game.apply(next_action(game, rng, hoards=seed % 2))


def next_action(game, rng, hoards):
    """The heuristic keeps a game close. Hoarding leaves cantes and declarations for the ending."""
    spare = [each for each in game.legal_actions() if each[:2] not in ("10", "12", "si", "de")]
    if hoards and spare:
        return rng.choice(spare)
    action = HEURISTIC.act(game.view(game.to_move))
    return game.legal_actions()[0] if action == "declare" else action


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_the_solver_agrees_with_brute_force(table, scale):
    # One solver throughout: what it remembers of other positions must never mislead it.
    solver, met = new_solver(vuelta.vuelta_chances(table.players, table.deck)), set()
    for seed, rules in enumerate(list(with_every_option(table)) * 2 * scale):
        for game in endings(rules, seed, {2: 8, 4: 12}[rules.players] - seed % 3):
            expected = brute_force(game, game.vuelta, met)
            assert solve(solver, game._state, 0, int(game.vuelta)) == expected
            met |= {expected if expected in (0, 1) else "vuelta"}
    assert met >= {0, 1, "vuelta", "sing", "declare"}


def test_the_solver_plays_the_small_game_for_more_points(scale):
    solver, values = new_solver(vuelta.vuelta_chances(2, 8)), set()
    for seed in range(30 * scale):
        for game in positions(SMALL, seed):
            if game.stock == 0:
                values.add(expected := brute_force(game, False, set()))
                assert solve(solver, game._state, 0, 0) == expected
    assert values == {0, 1}


@pytest.mark.parametrize("spec", ["pimc", f"expert:policy={SAMPLES / 'policy-v1.safetensors'}"])
def test_with_two_players_the_arrastre_is_played_perfectly(spec, scale):
    agent, mattered = load(spec, 0), 0
    for seed in range(0, 150 * scale, 2):
        for game in endings(Rules(players=2), seed, 12 if seed % 200 == 198 else 8):
            values = after_each_action(game, game.vuelta, set())
            best = (min if game.to_move else max)(values.values())
            assert values[agent.act(game.view(game.to_move))] == best
            mattered += len(set(values.values())) > 1
    assert mattered > 15


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_the_vuelta_table_is_what_the_engine_measures_and_rises_with_points(table):
    chances = vuelta.vuelta_chances(table.players, table.deck)
    scores = np.array([[65, 65], [40, 90]])
    measured = vuelta.measure(table.players, table.deck, scores) / vuelta.DEALS
    assert chances[tuple(scores.T)] == pytest.approx(measured, abs=1e-5)
    # The solver's bounds rest on this.
    assert np.nanmin(np.diff(chances, axis=0)) >= 0 >= np.nanmax(np.diff(chances, axis=1))
