import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import guinote_env
from guinote_agents import load
from guinote_env import Game, GuinoteError, IllegalAction, Rules, observation_fields
from tests.support import SMALL, TABLES, find, first_legal, same, table_id

ID = "guinote_env:Guinote-v0"


def finish(env):
    steps = [env.step(first_legal(env.action_masks()))]
    while not steps[-1][2]:
        steps.append(env.step(first_legal(env.action_masks())))
    return steps


def run(envs, steps):
    return [envs.step(first_legal(envs.action_masks())) for _ in range(steps)]


class Spy:
    """Fails if one copy is ever used for two seats, or for two hands without a reset."""

    def __init__(self, log):
        self.log, self.last = log.append, None

    def reset(self, seed):
        assert self.last is None
        self.seed = seed

    def act(self, view):
        if self.last is not None:
            assert view.seat == self.last.seat
            assert view.history[: len(self.last.history)] == self.last.history
        self.last = view
        self.log((view.seat, self.seed))
        return view.legal_actions[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", [*TABLES, SMALL], ids=table_id)
@pytest.mark.parametrize("options", [{}, {"episode": "match", "history": True, "seat": 1}])
def test_the_librarys_own_check(table, options):
    check_env(
        gymnasium.make(ID, players=table.players, deck=table.deck, on_illegal="lose", **options)
    )


@pytest.mark.parametrize("seat", range(4))
@pytest.mark.parametrize("reward", ["win", "points"])
def test_the_seat_gets_its_own_view_and_payoff(seat, reward):
    env = gymnasium.make(ID, seat=seat, reward=reward)
    observation, _ = env.reset(seed=seat)
    assert same(observation["observation"], env.game.view(seat).observation())
    *earlier, (final, earned, *_) = finish(env)
    game, side = env.game, seat % 2
    assert not any(step[1] for step in earlier)
    assert same(final["observation"], game.view(seat).observation())
    margin = game.points[side] - game.points[1 - side]
    assert earned == (margin if reward == "points" else 1 if game.winner == side else -1)
    with pytest.raises(GuinoteError, match="call reset"):
        env.step(0)


@pytest.mark.parametrize("episode", ["hand", "match"])
def test_a_plain_agent_is_copied_for_each_seat_of_each_hand(episode):
    opponents, partners = [], []
    envs = gymnasium.make_vec(
        ID, 3, opponent=Spy(opponents), partner=Spy(partners), episode=episode
    )
    envs.reset(seed=0)
    run(envs, 80)
    assert ({seat for seat, _ in opponents}, {seat for seat, _ in partners}) == ({1, 3}, {2})
    assert len({seed for _, seed in partners}) > 6


def test_an_agents_illegal_action_is_never_replaced():
    class Cheat:
        def act(self, view):
            return "ask"

    env = gymnasium.make(ID, opponent=Cheat(), on_illegal="lose")
    with pytest.raises(IllegalAction, match="Cheat chose an illegal action"):
        env.reset(options={"leader": 1})
    with pytest.raises(GuinoteError, match="must have a method act"):
        gymnasium.make(ID, opponent=3)


def test_an_illegal_action_raises_and_changes_nothing_or_loses():
    envs = gymnasium.make_vec(ID, 4)
    envs.reset(seed=0)
    twin, actions = copy.deepcopy(envs), first_legal(envs.action_masks())
    actions[2] = 53
    with pytest.raises(IllegalAction, match="environment 2: you may only declare"):
        envs.step(actions)
    assert same(run(envs, 40), run(twin, 40))
    envs = gymnasium.make_vec(ID, 4, on_illegal="lose")
    envs.reset(seed=0)
    assert same(envs.step(actions)[1:3], ([0, 0, -1, 0], [False, False, True, False]))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_keeps_the_game_and_the_generator(clone):
    env = gymnasium.make(ID, partner=load("heuristic"))
    env.reset(seed=0)
    env.step(first_legal(env.action_masks()))
    twin = clone(env)
    assert same(finish(env), finish(twin))
    assert same((env.reset(), finish(env)), (twin.reset(), finish(twin)))


def test_reseeding_repeats_a_fresh_vector():
    used, fresh = (gymnasium.make_vec(ID, 5, reward="points", opponent=Spy([])) for _ in range(2))
    used.reset(seed=4)
    run(used, 7)
    assert same((used.reset(seed=4), run(used, 50)), (fresh.reset(seed=4), run(fresh, 50)))


@pytest.mark.parametrize("options", [{}, {"episode": "match", "history": True, "reward": "points"}])
def test_a_vector_of_one_plays_like_the_single_environment(options):
    env, envs = gymnasium.make(ID, **options), gymnasium.make_vec(ID, 1, **options)
    env.reset(seed=6)
    envs.reset(seed=6)
    steps = finish(env)
    for single, vector in zip(steps, run(envs, len(steps)), strict=True):
        assert envs.observation_space.contains(vector[0])
        assert same(single[0], {key: rows[0] for key, rows in vector[0].items()})
        assert single[1:4] == tuple(column[0] for column in vector[1:4])


def test_the_vector_keeps_the_final_observation_and_restarts_at_the_next_step():
    envs, fields = gymnasium.make_vec(ID, 16, players=2), observation_fields()
    assert envs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    envs.reset(seed=0)
    ended, endings = np.zeros(16, bool), 0
    for observation, rewards, terminated, truncated, _ in run(envs, 100):
        assert same(observation["observation"][:, fields["phase"]][:, 4], terminated)
        assert same(observation["action_mask"].any(axis=1), ~terminated)
        assert same(abs(rewards), terminated)
        assert (observation["observation"][ended, fields["stock"]].sum(axis=1) == 28).all()
        assert not truncated.any()
        ended, endings = terminated, endings + terminated.sum()
    assert endings > 16


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_masks_reach_through_wrappers_and_subprocesses(mode):
    wrappers = [gymnasium.wrappers.RecordEpisodeStatistics]
    envs = gymnasium.make_vec(ID, 2, mode, wrappers=wrappers, opponent=load("heuristic"))
    observation, _ = envs.reset(seed=0)
    for _ in range(50):
        masks = np.stack(envs.call("action_masks"))
        assert masks.dtype == observation["action_mask"].dtype == np.int8
        assert same(masks, observation["action_mask"])
        observation, *_ = envs.step(first_legal(masks))
    envs.close()


def test_forced_turns_can_be_skipped():
    for skip_forced in (False, True):
        envs = gymnasium.make_vec(ID, 8, skip_forced=skip_forced)
        envs.reset(seed=0)
        choices = {int(n) for step in run(envs, 60) for n in step[0]["action_mask"].sum(axis=1)}
        assert (1 in choices) != skip_forced


def test_reset_takes_a_position_and_rendering_hides_the_others_cards():
    env = gymnasium.make(ID, render_mode="ansi")
    game = find(Rules(), lambda game: game.stock == 0 and game.to_move == 0)
    assert same(env.reset(options={"game": game})[0]["observation"], game.view(0).observation())
    assert env.render() == str(game.view(0))
    env.reset(options={"deals": Game(seed=1).deals, "leader": 0})
    assert env.game.view(0) == Game(seed=1).view(0)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_agents_may_be_specs_so_that_the_environments_spec_is_json(make):
    named = make(ID, rules=Rules(deck=36), opponent="heuristic", partner="policy")
    stored = make(EnvSpec.from_json(named.spec.to_json()))
    given = make(ID, deck=36, opponent=load("heuristic"), partner=load("policy"))
    plays = [
        (each.reset(seed=1), run(each, 8)) for each in (named, stored, given, make(ID, deck=36))
    ]
    assert [same(plays[0], each) for each in plays[1:]] == [True, True, False]


def test_the_vector_truncates_like_gymnasiums_own():
    native, wrapped = (
        gymnasium.make_vec(ID, 2, mode, max_episode_steps=3) for mode in (None, "sync")
    )
    flags = []
    for envs in (native, wrapped):
        observation, _ = envs.reset(seed=0)
        for _ in range(9):
            observation, _, _, truncated, _ = envs.step(first_legal(observation["action_mask"]))
            stocks = observation["observation"][:, observation_fields()["stock"]].sum(axis=1)
            flags.append((truncated.tolist(), observation["action_mask"].any(axis=1).tolist()))
            assert len(flags) % 9 not in (4, 8) or (stocks == 16).all()
    assert flags[:9] == flags[9:]
    assert [step for step, (truncated, _) in enumerate(flags[:9]) if all(truncated)] == [2, 6]


def test_a_reset_mask_resets_only_its_rows(tmp_path):
    envs, mask = gymnasium.make_vec(ID, 4, record=tmp_path / "games"), np.arange(4) == 1
    with pytest.raises(GuinoteError, match="call reset"):
        envs.reset(options={"reset_mask": mask})
    first = envs.reset(seed=0)[0]["observation"]
    while not (last := run(envs, 1)[0])[2][~mask].any():
        pass
    twin, recorded = copy.deepcopy(envs), (tmp_path / "games").read_bytes()
    observation = envs.reset(seed=0, options={"reset_mask": mask})[0]["observation"]
    assert same(observation, np.where(mask[:, None], first, last[0]["observation"]))
    assert (tmp_path / "games").read_bytes() == recorded
    for ours, theirs in zip(run(envs, 30), run(twin, 30), strict=True):
        assert same(ours[0]["observation"][~mask], theirs[0]["observation"][~mask])
    with pytest.raises(GuinoteError, match="array of 4 booleans"):
        envs.reset(options={"reset_mask": np.array([1])})


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec, lambda _: guinote_env.env()])
@pytest.mark.parametrize("was_reset", [False, True])
def test_copies_of_an_unseeded_environment_deal_other_cards(make, was_reset):
    def first_observation(env):
        return (env.reset() or env.last())[0]["observation"].tobytes()

    env = make(ID)
    if was_reset:
        env.reset()
    assert len({first_observation(pickle.loads(pickle.dumps(env))) for _ in range(8)}) == 8
    env.reset(seed=1)
    env.reset()
    assert len({first_observation(pickle.loads(pickle.dumps(env))) for _ in range(8)}) == 1


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_unknown_keyword_is_pythons_own_error_too(make):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        make(ID, frameskip=1)
    with pytest.raises(GuinoteError, match="did you mean 'opponent'"):
        make(ID, oponent="heuristic")


def test_an_unmasked_action_is_told_the_way_out():
    for env, action in [
        (gymnasium.make(ID), 55),
        (gymnasium.make(ID), 99),
        (guinote_env.env(), 55),
    ]:
        env.reset(seed=0)
        with pytest.raises(IllegalAction, match='on_illegal="lose"'):
            env.step(action)


@pytest.mark.full
def test_other_libraries_take_the_environment():
    from stable_baselines3.common.env_checker import check_env as sb3_check_env
    from torchrl.envs import GymEnv

    assert len(GymEnv("Guinote-v0", on_illegal="lose").rollout(3)) > 0
    sb3_check_env(gymnasium.make(ID, on_illegal="lose"), warn=False)
