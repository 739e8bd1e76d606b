import copy
import hashlib
import multiprocessing
import pickle

import numpy as np
import pytest
import safetensors.numpy

from guinote_env import (
    Batch,
    Game,
    GuinoteError,
    IllegalAction,
    Record,
    Rules,
    Snapshot,
    record_arrays,
)
from tests.support import SAMPLES, TABLES, find, first_legal, same, with_every_option

MIXED = [rules for table in TABLES for rules in list(with_every_option(table))[::5]]


def run(batch, steps):
    return [batch.step(batch.random_actions()) for _ in range(steps)]


def run_first_legal(batch, steps):
    return [batch.step(first_legal(batch.observe().action_mask)) for _ in range(steps)]


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize("reward", ["win", "points"])
def test_it_plays_like_a_game(skip_forced, reward):
    batch = Batch(MIXED, len(MIXED), 1, skip_forced=skip_forced, reward=reward)
    games, finished = [batch.game(row) for row in range(len(batch))], 0
    assert [game.rules for game in games] == MIXED
    for _ in range(120):
        actions = batch.random_actions()
        step = batch.step(actions)
        for row, game in enumerate(games):
            game.apply(actions[row])
            while skip_forced and len(game.legal_actions()) == 1:
                game.apply(game.legal_actions()[0])
            assert (step.done[row], tuple(step.points[row])) == (game.to_move is None, game.points)
            payoff = 0
            if step.done[row]:
                payoff = (
                    game.points[0] - game.points[1] if reward == "points" else 1 - 2 * game.winner
                )
                game = games[row] = batch.game(row)
                finished += 1
                assert game.actions == []
            view = game.view(game.to_move)
            assert (step.to_move[row], step.reward[row].tolist()) == (view.seat, [payoff, -payoff])
            assert same(step.observation[row], view.observation())
            assert same(step.action_mask[row], view.action_mask())
    assert finished > len(MIXED)
    assert list(batch.views()) == [game.view(game.to_move) for game in games]


def test_results_do_not_depend_on_the_threads():
    batches = [Batch(size=3100, seed=2, threads=n, state=True, history=True) for n in (1, 2, 3)]
    for _ in range(80):
        first, *others = (batch.step(batch.random_actions()) for batch in batches)
        assert all(same(first, other) for other in others)


def step_in_child(batch, results):
    results.put(run(batch, 3)[-1].observation.tobytes())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_after_a_fork():
    batch = Batch(size=4096, seed=0, threads=2)
    run(batch, 2)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=step_in_child, args=(batch, results), daemon=True)
    child.start()
    assert results.get(timeout=60) == run(batch, 3)[-1].observation.tobytes()
    child.join()


def test_one_illegal_action_changes_no_hand():
    batch = Batch(size=8, seed=0)
    before, actions = batch.observe(), batch.random_actions()
    for illegal in (55, -1, 64 + actions[5]):
        with pytest.raises(IllegalAction, match=r"hand 5: .*legal are"):
            batch.step(np.where(np.arange(8) == 5, illegal, actions))
    assert same(batch.observe(), before)


@pytest.mark.parametrize("actions", [[0] * 7, np.zeros(8), np.zeros((8, 1), int), None])
def test_actions_of_the_wrong_shape_or_type_are_refused(actions):
    with pytest.raises(GuinoteError, match="8 whole numbers"):
        Batch(size=8).step(actions)


def test_results_are_new_arrays_unless_out_is_given():
    batch = Batch(size=8, seed=0)
    first = batch.observe()
    kept = copy.deepcopy(first)
    second = batch.step(batch.random_actions())
    assert same(first, kept)
    assert batch.observe(out=first) is first
    assert same(first.observation, second.observation)
    for wrong in (
        Batch(size=7).observe(),
        Batch(size=8, state=True).observe(),
        first._replace(reward=np.zeros((8, 2))),
        first._replace(observation=np.asfortranarray(first.observation)),
    ):
        with pytest.raises(GuinoteError, match=r"out\.\w+ must be"):
            batch.observe(out=wrong)


def test_without_autoreset_a_finished_hand_stays_and_pays_once():
    batch = Batch(size=16, seed=0, autoreset=False)
    steps = run(batch, 150)
    assert steps[-1].done.all()
    assert (steps[-1].to_move == -1).all()
    assert not steps[-1].action_mask.any()
    winners = np.array([batch.game(row).winner for row in range(16)])
    assert same(sum(step.reward[:, 0] for step in steps), 1 - 2 * winners)
    assert batch.reset(rows=[3]).done.tolist() == [row != 3 for row in range(16)]


def test_a_seeded_reset_repeats_a_new_batch():
    used = Batch(size=8, seed=1)
    run(used, 90)
    assert same(used.reset(5), Batch(size=8, seed=5).observe())
    assert same(run(used, 90), run(Batch(size=8, seed=5), 90))


@pytest.mark.parametrize(
    "clone", [Batch.copy, copy.copy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_has_the_same_future(clone):
    batch = Batch(size=8, seed=0)
    run(batch, 20)
    twin = clone(batch)
    assert same(run(batch, 100), run(twin, 100))


@pytest.mark.parametrize("stored", [False, True])
def test_a_snapshot_restores_the_hands_and_the_deals_to_come(stored):
    batch = Batch(MIXED, 100, 0, state=True, history=True)
    run(batch, 70)
    snapshot = batch.snapshot()
    future = run_first_legal(batch, 130)
    batch.restore(Snapshot.from_arrays(snapshot.to_arrays()) if stored else snapshot)
    assert same(run_first_legal(batch, 130), future)


def test_one_hand_can_fill_many_rows():
    batch, game = Batch(size=6, seed=0), Game(Rules(players=2), 9)
    batch.restore(batch.snapshot([0]), rows=[1, 2])
    batch.restore(game, rows=np.arange(6) > 3)
    deals = [batch.game(row).deals for row in range(6)]
    assert deals[0] == deals[1] == deals[2] != deals[3]
    assert deals[4] == deals[5] == game.deals
    with pytest.raises(GuinoteError, match="cannot put 2 hands into 6 rows"):
        batch.restore(batch.snapshot([0, 1]))
    with pytest.raises(GuinoteError, match="rows must be numbers under 6"):
        batch.snapshot([6])


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("deals", 0, "order"),
        ("leaders", 4, "seat"),
        ("actions", 99, "illegal"),
        ("deck", 7, "deck"),
    ],
)
def test_damaged_stored_hands_are_refused(name, value, words):
    batch = Batch(size=4, seed=0)
    run(batch, 5)
    arrays = batch.snapshot().to_arrays()
    arrays[name][2] = value
    with pytest.raises(GuinoteError, match=words):
        Snapshot.from_arrays(arrays)


def test_the_frozen_snapshot_opens_and_goes_on():
    batch = Batch(size=3, seed=0)
    arrays = safetensors.numpy.load_file(SAMPLES / "snapshot-v1.safetensors")
    step = batch.restore(Snapshot.from_arrays(arrays))
    assert step.points.tolist() == [[73, 21], [54, 79], [0, 48]]
    assert [batch.game(row).rules for row in range(3)] == [
        Rules(),
        Rules(players=2, deck=36, garras=1, auto_announce=True, many_cantes=True),
        Rules(deck=48, cotos=5, auto_declare=True, open_cantes=True, exchange_any=True),
    ]
    step = run_first_legal(batch, 200)[-1]
    assert step.points.tolist() == [[0, 31], [37, 0], [72, 97]]
    assert hashlib.sha256(step.observation).hexdigest().startswith("6104fe530db66744")


def test_stored_hands_may_lack_an_option_but_never_lose_one():
    batch = Batch(Rules(cotos=7), size=2, seed=0)
    arrays = batch.snapshot().to_arrays()
    count, column = arrays["option_count"], np.ones(2, np.int8)
    batch.restore(Snapshot.from_arrays(arrays | {"mine": column}))
    assert batch.game(1).rules == Rules(cotos=7)
    with pytest.raises(GuinoteError, match=r"later_rule.*upgrade guinote"):
        Snapshot.from_arrays(arrays | {"later_rule": column, "option_count": count + 1})
    del arrays["cotos"]
    with pytest.raises(GuinoteError, match=r"lost an option.*cotos"):
        Snapshot.from_arrays(arrays)
    batch.restore(Snapshot.from_arrays(arrays | {"option_count": count - 1}))
    assert batch.game(1).rules == Rules()


def test_only_the_chosen_rows_take_a_step():
    batch = Batch(size=6, seed=0)
    actions, whole = batch.random_actions(), batch.copy()
    before, after = batch.observe(), whole.step(actions)
    step = batch.step(actions[[4, 1]], rows=[4, 1])
    for row in range(6):
        expected = after if row in (1, 4) else before
        assert same([each[row] for each in step[:6]], [each[row] for each in expected[:6]])
    with pytest.raises(IllegalAction, match="hand 5"):
        batch.step([actions[0], -1], rows=[0, 5])
    with pytest.raises(GuinoteError, match="a hand twice"):
        batch.step(actions[[0, 0]], rows=[0, 0])
    assert same(batch.observe()[:3], step[:3])


def test_views_and_records_give_the_histories_of_the_batch():
    batch, seen = Batch(size=1, seed=0, history=True, autoreset=False), []
    step = batch.observe()
    while not step.done[0]:
        assert same(batch.views().histories(), step.history)
        seen.append(step.history[0])
        step = batch.step(batch.random_actions())
    assert same(record_arrays(Record(batch.game(0)), forced=True, history=True)["history"], seen)


@pytest.mark.parametrize("as_snapshot", [False, True])
def test_a_finished_hand_that_is_restored_is_replaced_at_once(as_snapshot):
    game = find(Rules(), lambda game: game.to_move is None)
    waiting, batch = Batch(size=1, seed=0, autoreset=False), Batch(size=3, seed=0)
    assert waiting.restore(game).done.all() and waiting.game(0).winner == game.winner
    step = batch.restore(waiting.snapshot() if as_snapshot else game, rows=[1])
    assert (step.done.tolist(), tuple(step.points[1])) == ([False, True, False], game.points)
    assert step.action_mask.any(axis=1).all() and not step.reward.any()
    assert not batch.step(batch.random_actions()).done.any()
    assert len(batch.game(1).actions) == 1
