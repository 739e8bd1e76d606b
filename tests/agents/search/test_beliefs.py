import numpy as np
import pytest

from guinote_agents import load, self_play
from guinote_agents.search.beliefs import believed_candidates, uniform_candidates, weigh
from guinote_agents.search.kernels.beliefs import own_card_back, resample, view_before
from guinote_env import ACTION_NAMES, Game, Rules
from guinote_env.lowlevel import CARDS, NONE, state_of, views_from
from tests.support import SAMPLES


def after_tricks(tricks, agent, players, seed):
    game = Game(Rules(players=players), seed)
    while game._state["tricks_done"] < tricks and game.winner is None:
        game.apply(agent.act(game.view(game.to_move)))
    return game


def cards_placed_right(game, worlds, weights=None):
    real = game._state["hands"][0]
    right = (worlds["hands"] & real)[:, 1 : game.rules.players]
    return np.average(np.bitwise_count(right).sum(axis=1), weights=weights)


def is_clearly_positive(gains):
    return np.mean(gains) > 2 * np.std(gains) / np.sqrt(len(gains))


def test_weighing_moves_belief_towards_the_real_hand():
    agent, gains = load(SAMPLES / "policy-v1.safetensors"), []
    for seed in range(40):
        game = after_tricks(7, agent, 2, seed)
        drawn = uniform_candidates(state_of(game.view(0)), 150, seed)
        weights = weigh(agent, drawn, 0, seed, 10**6, 0.0)
        plain = cards_placed_right(game, drawn.worlds)
        gains.append(cards_placed_right(game, drawn.worlds, weights) - plain)
    assert is_clearly_positive(gains)


# With four players the belief is four tricks old, so its small gain takes many hands to show.
@pytest.mark.parametrize(("players", "tricks", "hands"), [(2, 11, 60), (4, 7, 1000)])
def test_believed_worlds_are_nearer_the_real_one(players, tricks, hands):
    policy, gains = load("policy").for_players(players), []
    for seed in range(hands):
        game = after_tricks(tricks, policy, players, seed)
        wanted = state_of(game.view(0)), 300, seed
        worlds, weights, _ = believed_candidates(policy, *wanted)
        plain = cards_placed_right(game, uniform_candidates(*wanted).worlds)
        gains.append(cards_placed_right(game, worlds, weights) - plain)
    assert is_clearly_positive(gains)


def test_plays_that_the_belief_has_seen_are_not_weighed_again():
    policy = load("policy").for_players(2)
    view = state_of(after_tricks(11, policy, 2, 0).view(0))
    drawn = uniform_candidates(view, 50, 0)
    assert np.ptp(weigh(policy, drawn, 0, 0, 10**6, 0.0)) > 0
    all_seen = drawn._replace(since=view["log_length"].item())
    assert np.ptp(weigh(policy, all_seen, 0, 0, 10**6, 0.0)) == 0


@pytest.mark.parametrize("players", [2, 4])
def test_the_belief_is_asked_about_a_view_that_the_seat_really_had(players):
    records = list(self_play("heuristic", Rules(players=players), 6, seed=2))
    for record in records:
        earlier = []
        for _, _, view, action in (each for each in record.decisions() if each.view.seat == 0):
            earlier = [each for each in earlier if each.vuelta == view.vuelta]
            index = own_card_back(state_of(view), 0, 2)
            if len(earlier) < 2:
                assert index == NONE
            else:
                assert views_from(view_before(state_of(view), index))[0] == earlier[-2]
            earlier += [view] * (action in ACTION_NAMES[:CARDS])
    assert any(each.view.vuelta for record in records for each in record.decisions())


def test_worlds_are_chosen_in_proportion_to_their_weights():
    rows = resample(np.array([0.0, 1.0, 0.0, 3.0, 0.0]), 400)
    assert np.bincount(rows, minlength=5) == pytest.approx([0, 100, 0, 300, 0], abs=2)
