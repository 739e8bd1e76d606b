import copy
import json
import pickle
import random
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, rl_environment

from guinote_env import ACTION_NAMES, Game, GuinoteError, IllegalAction, Rules
from guinote_env.openspiel import state_from
from tests.cli.running import guinote
from tests.support import FLAGS, ROOT, TABLES, find, lively_action, positions, table_id


def load(rules):
    names = "players", "deck", *FLAGS
    return pyspiel.load_game("guinote", {name: getattr(rules, name) for name in names})


def walk(rules, seed):
    """Yield one state at each of its nodes."""
    rng, state = random.Random(seed), load(rules).new_initial_state()
    yield state
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        else:
            names = [state.action_to_string(action) for action in state.legal_actions()]
            state.apply_action(ACTION_NAMES.index(lively_action(names, rng)))
        yield state


def walk_with_a_vuelta(rules):
    seeds = (seed for seed in range(100) if [*walk(rules, seed)][-1].view(0).vuelta)
    return walk(rules, next(seeds))


def known_to(state, player):
    return (
        state.information_state_string(player),
        state.information_state_tensor(player),
        state.observation_string(player),
        state.observation_tensor(player),
        state.current_player(),
        None if state.is_chance_node() else state.legal_actions(player),
    )


@pytest.mark.parametrize(
    "name",
    [
        "guinote",
        "guinote(players=2)",
        "guinote(players=2,deck=8)",
        "guinote(players=2,deck=48,auto_declare=True,many_cantes=True)",
        "guinote(deck=36,auto_announce=True,exchange_any=True,open_cantes=True)",
    ],
)
def test_openspiels_own_test_passes(name, scale):
    pyspiel.random_sim_test(pyspiel.load_game(name), scale, serialize=True, verbose=False)


@pytest.mark.parametrize("rules", TABLES, ids=table_id)
def test_a_state_is_the_engines_hand(rules):
    over = find(rules, lambda game: game.vuelta and game.winner is not None)
    state = state_from(over)
    assert len(state.history()) <= state.get_game().max_history_length()
    assert state.returns() == [(-1) ** (seat + over.winner) for seat in range(rules.players)]
    for game in positions(rules, 3):
        if game.to_move is not None:
            state, view = state_from(game), game.view(game.to_move)
            assert state.view(state.current_player()) == view
            assert list(map(state.action_to_string, state.legal_actions())) == view.legal_actions
            assert state.observation_tensor() == view.observation().tolist()
            assert state.returns() == [0] * rules.players


@pytest.mark.parametrize("rules", [Rules(players=2, deck=36), Rules(deck=36)], ids=table_id)
def test_information_states_recall_everything(rules):
    observer = observation.make_observation(load(rules), observation.INFO_STATE_OBS_TYPE)
    earlier, earlier_events, own_turns = "", 0, []
    for state in walk_with_a_vuelta(rules):
        observer.set_from(state, 1)
        text, events = state.information_state_string(1), observer.dict["history"].copy()
        assert text.startswith(earlier) and (events >= earlier_events).all()
        assert events.any(axis=1).sum() == text.count(",")
        earlier, earlier_events = text, events
        own_turns += [text] * (state.current_player() == 1)
    assert len(set(own_turns)) == len(own_turns) and earlier.count("deal") == 2


@pytest.mark.parametrize(
    "rules", [Rules(players=2, deck=36), Rules(deck=36, auto_announce=True)], ids=table_id
)
def test_resampling_changes_only_what_a_player_cannot_see(rules):
    sampler, changed = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0), []
    for state in walk_with_a_vuelta(rules):
        if state.move_number() % 3 == 0 or state.is_terminal():
            player = state.move_number() % rules.players
            other = state.resample_from_infostate(player, sampler)
            assert known_to(other, player) == known_to(state, player)
            assert len(other.history()) == len(state.history())
            changed.append(other.history() != state.history())
    assert all(changed[1:])


def test_a_vuelta_that_is_being_dealt_is_resampled_whole():
    rules, sampler = Rules(players=2), pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    dealing = (each for each in walk_with_a_vuelta(rules) if each.is_chance_node())
    state = next(each for each in dealing if each.move_number() > 1 + rules.deck)
    state.apply_action(0)
    cards = Counter(state.resample_from_infostate(0, sampler).history()[-1] for _ in range(60))
    assert len(cards) > 20


@pytest.mark.parametrize(
    "twin", [lambda state: state.clone(), copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_goes_its_own_way(twin):
    state = state_from(Game(Rules(players=2), 1))
    before, other = str(state), twin(state)
    other.apply_action(other.legal_actions()[0])
    assert str(state) == before != str(other) and other.history()[:-1] == state.history()
    assert other.resample_from_infostate(0, random.random).view(0) == other.view(0)


def test_a_game_survives_pickling():
    game = pickle.loads(pickle.dumps(pyspiel.load_game("guinote(players=2,deck=36)")))
    assert len(game.new_initial_state().child(48).chance_outcomes()) == 36


def test_openspiels_environment_plays_a_hand():
    environment = rl_environment.Environment("guinote", players=2)
    step = environment.reset()
    while not step.last():
        step = environment.step([step.observations["legal_actions"][step.current_player()][0]])
    assert sorted(step.rewards) == [-1, 1] and np.any(step.observations["info_state"])


def test_bad_input_is_refused_and_changes_nothing():
    with pytest.raises(GuinoteError, match="players must be one of 2, 4"):
        pyspiel.load_game("guinote(players=3)")
    with pytest.raises(GuinoteError, match="sample_world"):
        state_from(Game().view(0))
    fresh = pyspiel.load_game("guinote").new_initial_state()
    with pytest.raises(GuinoteError, match="chance node"):
        fresh.view(0)
    wrong = (fresh, 0), (fresh.child(48).child(0), 0), (fresh.child(48), 7)
    for state, action in (*wrong, (state_from(Game(seed=1)), 55)):
        before = state.serialize()
        with pytest.raises(IllegalAction):
            state.apply_action(action)
        assert state.serialize() == before


def test_the_example_bot_enters_an_evaluation():
    line = "ismcts_bot:Player:simulations=3", "policy", "--players=2", "--deals=2", "--workers=1"
    done = guinote("eval", *line, "--json", cwd=ROOT / "examples" / "openspiel")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["hands"] == 4


def test_a_cpp_bot_plays_through_step_with_policy():
    view = find(Rules(players=2), lambda game: not game.stock and game.to_move == 0).view(0)
    state, rollouts = state_from(view.sample_world(0)), pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(state.get_game(), rollouts, 1.4, 10, 10, False, 0, False)
    assert ACTION_NAMES[bot.step_with_policy(state)[1]] in view.legal_actions
    with pytest.raises(pyspiel.SpielError, match="ResampleFromInfostate"):
        pyspiel.ISMCTSBot(0, rollouts, 1.4, 10).step_with_policy(state)
