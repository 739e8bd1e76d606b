import copy
import functools
import pickle
from collections import Counter

import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as official
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import guinote_env
from guinote_env import Game, GuinoteError, IllegalAction, Match, Rules
from tests.reference import deck_of
from tests.support import SMALL, TABLES, find, first_legal, same, table_id


def finish(env):
    """All that `last` returns, to the end of the episode."""
    turns = []
    for agent in env.agent_iter():
        turns.append((agent, *env.last()))
        env.step(None if turns[-1][3] else first_legal(turns[-1][1]["action_mask"]))
    return turns


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("table", [*TABLES, SMALL], ids=table_id)
@pytest.mark.parametrize("options", [{}, {"episode": "match", "history": True, "reward": "points"}])
def test_the_librarys_own_checks(table, options):
    make = functools.partial(
        pettingzoo.make,
        "aec",
        "guinote/guinote-v0",
        players=table.players,
        deck=table.deck,
        **options,
    )
    official.api_test(make(), num_cycles=1000)
    official.seed_test(make)
    official.render_test(make)


def test_reseeding_a_used_environment_repeats_a_fresh_one_and_keeps_its_settings():
    used, fresh = (guinote_env.env(players=2, reward="points", episode="match") for _ in range(2))
    used.reset(seed=1)
    finish(used)
    for seed in (7, None):
        used.reset(seed=seed)
        fresh.reset(seed=seed)
        turns = finish(used)
        assert same(turns, finish(fresh))
        assert max(abs(turn[2]) for turn in turns) > 1


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("episode", ["hand", "match"])
def test_a_copy_keeps_the_game_and_the_generator(clone, episode):
    env = guinote_env.env(episode=episode)
    env.reset(seed=0)
    for _ in range(9):
        env.step(first_legal(env.last()[0]["action_mask"]))
    twin = clone(env)
    for _ in range(2):
        assert same(finish(env), finish(twin))
        env.reset()
        twin.reset()


@pytest.mark.parametrize("reward", ["win", "points"])
@pytest.mark.parametrize("episode", ["hand", "match"])
def test_each_seats_rewards_sum_to_its_payoff(reward, episode):
    for seed in range(5):
        env, from_last, from_rewards = (
            guinote_env.env(reward=reward, episode=episode),
            Counter(),
            Counter(),
        )
        env.reset(seed=seed)
        for agent in env.agent_iter():
            observation, earned, is_over, *_ = env.last()
            from_last[agent] += earned
            env.step(None if is_over else first_legal(observation["action_mask"]))
            from_rewards.update(env.rewards)
        match = Match(seed=seed)
        while match.winner is None:
            match.apply(match.legal_actions()[0])
        games = match.games if episode == "match" else match.games[:1]
        winner = match.winner if episode == "match" else games[0].winner
        margin = sum(game.points[0] - game.points[1] for game in games)
        payoff = margin if reward == "points" else 1 - 2 * winner
        assert from_last == from_rewards == {f"player_{s}": payoff * (-1) ** s for s in range(4)}


def test_the_score_is_from_each_seats_side():
    env = guinote_env.env(episode="match", players=2)
    env.reset(seed=0)
    turns = finish(env)
    assert turns[0][1]["score"].tolist() == [0, 0, 0, 0]
    assert {tuple(turn[1]["score"]) for turn in turns} >= {(1, 0, 0, 0), (0, 1, 0, 0)}
    for _, observation, reward, *_ in turns[-2:]:
        assert observation["score"][2 if reward > 0 else 3] == 2


@pytest.mark.parametrize("action", [55, 99, None, 1.5])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env = guinote_env.env()
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    with pytest.raises(IllegalAction):
        env.step(action)
    assert same(finish(env), finish(twin))


@pytest.mark.parametrize(("reward", "loss"), [("win", -1), ("points", -330)])
@pytest.mark.parametrize("leader", [0, 1])
def test_or_it_loses_on_request(reward, loss, leader):
    env = guinote_env.env(on_illegal="lose", reward=reward)
    env.reset(options={"leader": leader})
    env.step(55)
    assert list(env.rewards.values()) == [loss * (-1) ** (seat + leader) for seat in range(4)]
    assert [turn[3] and not turn[1]["action_mask"].any() for turn in finish(env)] == [True] * 4


def test_observing_is_pure_and_only_the_mover_has_a_mask():
    env = guinote_env.env()
    env.reset(seed=3)
    for mover in env.agent_iter():
        is_over, game = env.terminations[mover], env.game
        for seat, agent in enumerate(env.possible_agents):
            env.observe(agent)["observation"][:] = 1
            parts = env.observe(agent)
            assert same(parts["observation"], game.view(seat).observation())
            assert parts["action_mask"].dtype == np.int8
            assert parts["action_mask"].any() == (agent == mover and not is_over)
        env.step(None if is_over else game.legal_actions()[0])


def test_reset_takes_deals_and_a_leader_or_a_game():
    env, deal = guinote_env.env(), deck_of(40)
    env.reset(options={"deals": [deal, deal], "leader": 2})
    assert (env.agent_selection, env.game.deals) == ("player_2", [deal, deal])
    game = find(Rules(), lambda game: game.vuelta)
    actions = game.actions
    env.reset(options={"game": game})
    finish(env)
    assert env.game.actions[: len(actions)] == game.actions == actions
    with pytest.raises(GuinoteError, match="this environment has"):
        env.reset(options={"game": Game(Rules(players=2))})
    with pytest.raises(GuinoteError, match="the game is over"):
        env.reset(options={"game": env.game})


def test_misuse_is_explained():
    with pytest.raises(GuinoteError, match="did you mean 'players'"):
        guinote_env.env(player=2)
    with pytest.raises(GuinoteError, match="reward must be one of"):
        guinote_env.env(reward="score")
    for call in (lambda env: env.step(0), lambda env: env.last(), lambda env: env.state()):
        with pytest.raises(GuinoteError, match=r"call reset\(\) first"):
            call(guinote_env.env())


def test_rendering(capsys):
    shown, printed = (guinote_env.env(render_mode=mode) for mode in ("ansi", "human"))
    for env in (shown, printed):
        env.reset(options={"deals": [deck_of(40)]})
    assert "> seat 0: 1O 2O 3O 4O 5O 6O" in shown.render()
    assert capsys.readouterr().out.strip() == shown.render()


@pytest.mark.parametrize("players", [2, 4])
def test_pettingzoos_turn_based_conversion_plays_the_same_hand(players):
    parallel = turn_based_aec_to_parallel(guinote_env.env(players=players))
    seen, _ = parallel.reset(seed=3)
    game, totals = parallel.unwrapped.game, dict.fromkeys(parallel.agents, 0)
    while game.to_move is not None:
        mover = f"player_{game.to_move}"
        assert [name for name in seen if seen[name]["action_mask"].any()] == [mover]
        actions = {name: each["action_mask"].argmax() for name, each in seen.items()}
        game.apply(actions[mover])
        seen, rewards, are_over, _, _ = parallel.step(actions)
        totals = {name: totals[name] + rewards[name] for name in totals}
    assert all(are_over.values())
    assert list(totals.values()) == [
        1 if seat % 2 == game.winner else -1 for seat in range(players)
    ]
    while parallel.agents:
        parallel.step(dict.fromkeys(parallel.agents))
