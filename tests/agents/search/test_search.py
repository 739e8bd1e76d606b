import hashlib
import json

import numpy as np
import pytest

from guinote_agents import evaluate, load
from guinote_agents.search.kernels.sampling import shuffle_stock
from guinote_env import Batch, GuinoteError, Rules, Views
from tests.support import SAMPLES, TABLES, positions, table_id, with_every_option

POLICY = SAMPLES / "policy-v1.safetensors"
SMALL = ["pimc:worlds=3", "ismcts:iterations=20", "expert:policy={},worlds=3"]


@pytest.mark.parametrize(
    ("spec", "players", "deals"),
    [
        ("pimc:worlds=30", 2, 150),
        ("pimc:worlds=30", 4, 100),
        ("ismcts:iterations=400", 4, 100),
        pytest.param("ismcts", 2, 300, marks=pytest.mark.full),
    ],
)
def test_search_beats_the_heuristic(spec, players, deals):
    assert evaluate(spec, "heuristic", Rules(players=players), deals, seed=4).ci95[0] > 0.5


def test_the_expert_beats_its_policy():
    result = evaluate(f"expert:policy={POLICY},worlds=24", POLICY, Rules(players=2), 150, seed=4)
    assert result.ci95[0] > 0.5


@pytest.mark.parametrize(
    ("spec", "frozen"),
    [("pimc-v1:worlds=5", "f6691db71d0ae866"), ("ismcts-v1:iterations=30", "1bf0f469e1dfe78a")],
)
def test_a_versioned_baselines_play_never_changes(spec, frozen):
    results = [evaluate(spec, "random-v1", rules, 10, seed=0).per_deal() for rules in TABLES]
    assert hashlib.sha256(json.dumps(results).encode()).hexdigest()[:16] == frozen


@pytest.mark.parametrize("spec", SMALL)
def test_search_never_peeks_and_declares_exactly_at_101(spec, policy_path):
    agent, declared = load(spec.format(policy_path)), set()
    for seed, rules in enumerate(with_every_option(Rules())):
        for game in positions(rules, seed):
            if game.to_move is None:
                break
            view = game.view(game.to_move)
            twin = view.sample_world(seed).view(view.seat)
            first, second = agent.act_batch(Views([view, twin]), [seed, seed])
            assert first == second
            assert view.action_mask()[first]
            if "declare" in view.legal_actions:
                assert (first == 53) == (view.points[view.seat % 2] >= 101)
                declared.add(first == 53)
    assert declared == {False, True}


@pytest.mark.parametrize("spec", SMALL[:2])
def test_one_call_may_mix_tables(spec):
    agent, batch = load(spec), Batch(TABLES, size=60, seed=0)
    for _ in range(37):
        batch.step(batch.random_actions())
    views = batch.views()
    alone = [agent.act_batch(Views([view]), [row])[0] for row, view in enumerate(views)]
    assert agent.act_batch(views, np.arange(60)).tolist() == alone


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_a_new_order_of_the_stock_changes_no_seats_view(table):
    changed = 0
    for game in positions(table, 1):
        twin = game.copy()
        shuffle_stock(twin._state[0], 7)
        assert all(twin.view(seat) == game.view(seat) for seat in range(table.players))
        changed += twin.deals != game.deals
    assert changed


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("pimc:worlds=0", "worlds must be a whole number from 1"),
        ("expert:cpu.safetensors", "expert:key=value"),
        ("pimc:world=5", "did you mean 'worlds'"),
        ("ismcts:iterations=many", "iterations must be a whole number"),
    ],
)
def test_a_bad_budget_is_refused(spec, words):
    with pytest.raises(GuinoteError, match=words):
        load(spec)


def test_a_result_names_the_budget_and_the_policys_hash():
    result = evaluate(f"expert:worlds=2,policy={POLICY}", "PIMC:worlds=7", Rules(players=2), 1)
    assert result.agents == (f"expert-v2:policy={POLICY},worlds=2", "pimc-v1:worlds=7")
    own = {str(POLICY): hashlib.sha256(POLICY.read_bytes()).hexdigest()}
    assert result.files == own | load("policy").files()  # the worlds come from its belief
