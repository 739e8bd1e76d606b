import json
import re

import numpy as np
import pytest

from guinote_agents import load
from guinote_agents.policy.moves import move_in
from guinote_agents.positions.encoder import FIELDS, TABLE, Encoder
from guinote_agents.positions.position import inputs_from, position_schema, read_position
from guinote_agents.positions.views import inputs_of, position_of, views_of
from guinote_env import Batch, GuinoteError, Rules, Views
from tests.agents.positions.plain_app import SingsBeforeTheDraw, WinnerLeadsTheVuelta, play_hands
from tests.agents.positions.vectors import IMPOSSIBLE, VECTORS, vectors_for
from tests.js.running import turns
from tests.support import FLAGS_V1, ROOT, SAMPLES, TABLES, same, table_id, with_every_option

POLICY = load("policy-v2")


def action_in(position, agent=POLICY):
    return move_in(read_position(position), agent, 0)["action"]


@pytest.mark.parametrize(
    "table",
    [pytest.param(each, marks=[pytest.mark.full] * (each.deck != 40)) for each in TABLES],
    ids=table_id,
)
def test_with_every_key_the_observation_and_the_choice_are_the_engines(table, scale):
    batch, encode = (
        Batch(list(with_every_option(table, FLAGS_V1)), 32 * scale, 0),
        Encoder(table.players),
    )
    seeds = np.arange(len(batch))
    for _ in range(70):
        views = batch.views()
        inputs = inputs_of(views)
        floats = {name: each.astype(np.float32) for name, each in inputs.items()}
        rebuilt, actions = views_of(inputs, table.players), POLICY.act_batch(views, seeds)
        assert same([encode(floats), rebuilt.observations()], [views.observations()] * 2)
        assert same(POLICY.act_batch(rebuilt, seeds), actions)

        floats["table"][:, TABLE.index("vuelta")] = 0  # it follows from the points
        assert same(encode(floats), views.observations())
        batch.step(np.where(seeds % 2, actions, batch.random_actions()))


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_every_turn_of_the_engine_is_a_possible_position(table, scale):
    for view in (view for seed in range(scale) for view in turns(table, seed)):
        position = read_position(json.loads(json.dumps(position_of(view))))
        assert same(inputs_from(position), inputs_of(Views([view])))


def test_the_frozen_vectors_pass():
    for vector in VECTORS:
        inputs = inputs_from(read_position(vector["position"]))
        assert {name: each[0].tolist() for name, each in inputs.items()} == vector["inputs"]
        assert action_in(vector["position"]) == vector["action"]
    for vector in IMPOSSIBLE:
        with pytest.raises(GuinoteError, match=vector["refused"]):
            read_position(vector["position"])


def test_the_published_schema_is_the_readers_and_the_manuals_example_fits():
    published = json.loads((ROOT / "js" / "position.schema.json").read_text())
    assert published == position_schema(), "write position_schema() to js/position.schema.json"
    page = (ROOT / "docs" / "positions.md").read_text()
    assert action_in(json.loads(re.findall(r"```json\n(.*?)```", page, re.S)[0])) == "1C"
    assert all(f"`{key}`" in page for key in published["properties"])


def test_what_says_nothing_changes_nothing():
    full = next(
        v["position"] for v in VECTORS if v["position"].get("cantes") and v["position"]["played"]
    )
    bare = {key: full[key] for key in position_schema()["required"]}
    wanted = move_in(read_position(bare), POLICY, 0)
    for changes in (
        {key: bare[key][::-1] for key in ("hand", "played", "legal")},
        dict.fromkeys(full.keys() - bare.keys()),
        {"players": float(bare["players"]), "points": list(map(float, bare["points"]))},
    ):
        assert move_in(read_position(bare | changes), POLICY, 0) == wanted


def test_the_suit_of_anothers_hidden_20_is_not_used():
    position = VECTORS[0]["position"]
    told = [
        {"place": 1, "suit": suit, "hidden": True} for suit in "OCEB" if suit != position["trump"]
    ]
    first, *others = (
        views_of(inputs_from(read_position(position | {"cantes": [cante]})), 2).observations()
        for cante in ({"place": 1}, *told)
    )
    assert first[0, FIELDS["hidden_20s"]].sum() == 1
    assert same(others, [first] * 3)


def test_without_cantes_a_pair_that_may_not_be_sung_counts_as_sung():
    hand = ["10C", "12C", "4E", "5E", "6B", "7B"]
    position = {"players": 2, "deck": 40, "trump": "O", "face_up": "5O", "hand": hand, "trick": []}
    position |= {"played": ["2B", "4B"], "points": [20, 0], "legal": hand}

    def observed(**changes):
        return views_of(inputs_from(read_position(position | changes)), 2).observations()[0]

    assert same(observed(), observed(cantes=[{"place": 0, "suit": "C"}]))
    for changes in ({"points": [0, 0]}, {"legal": [*hand, "sing C"]}, {"trick": ["1B"]}):
        assert not observed(**changes)[FIELDS["sung"]].any()


def test_legal_is_trusted_and_it_declares_exactly_at_101():
    position = VECTORS[0]["position"]
    for legal in (position["hand"][-1:], ["sing B"], ["declare"]):
        assert [action_in(position | {"legal": legal})] == legal
    either = position | {"legal": ["declare", "pass"]}
    assert [action_in(either | {"points": [n, 60]}) for n in (100, 101)] == ["pass", "declare"]


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("app", [SingsBeforeTheDraw, WinnerLeadsTheVuelta])
def test_it_plays_well_in_an_app_with_other_rules(app, players, scale):
    asked, won = play_hands(app, players, 10 * scale, action_in)
    assert won >= 8 * scale
    chances = [(p, a) for p, a in asked if any(each.startswith("sing") for each in p["legal"])]
    forgone = [action for _, action in chances if action == "pass"]
    assert len(forgone) < len(chances) / 10
    if app is SingsBeforeTheDraw:
        assert any(len(p["hand"]) == 5 and p["face_up"] and a[:4] == "sing" for p, a in chances)
    else:
        assert any(action == "declare" for _, action in asked)


def test_an_agent_that_needs_the_history_or_another_table_is_refused():
    with pytest.raises(GuinoteError, match="needs the hand's history"):
        action_in(VECTORS[0]["position"], load("heuristic"))
    with pytest.raises(GuinoteError, match="is for 2 players"):
        action_in(vectors_for(4)[0]["position"], load(SAMPLES / "policy-v1.safetensors"))


def test_the_frozen_model_that_takes_positions_plays_like_its_source():
    views = Views(turns(Rules(players=2), 0))
    model, source = (load(SAMPLES / name) for name in ("position-v3.onnx", "policy-v1.safetensors"))
    wanted = source.batch_probabilities(views)
    assert model.batch_probabilities(views) == pytest.approx(wanted, abs=1e-4)
