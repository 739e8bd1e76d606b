import json
from functools import partial

import numpy as np
import pytest
import safetensors.numpy

from guinote_agents import load
from guinote_agents.policy.architecture import (
    policy_inputs,
    suit_outputs_of,
    weight_shapes,
)
from guinote_agents.policy.file import PolicyHeader, write_policy
from guinote_env import ACTION_NAMES, Game, Rules, Views
from guinote_env.lowlevel import derive, fraction
from guinote_train import export
from tests.js.running import assert_plays_like, in_node, position_of, turns
from tests.support import SAMPLES

SAMPLE = SAMPLES / "policy-v1.safetensors"


def fresh_turns(policy, scale):
    header = policy.header
    tables = [Rules(players=header.players, deck=deck) for deck in header.decks]
    views = [view for rules in tables for seed in range(2) for view in turns(rules, seed)]
    views = views if scale > 1 else views[::9]
    assert any(view.vuelta for view in views)
    return views


@pytest.mark.parametrize("players", [2, 4])
def test_it_plays_like_the_shipped_policy(players, scale):
    path = load("policy").path(players)
    assert_plays_like(load(path), fresh_turns(load(path), scale), partial(in_node, path=path))


@pytest.mark.parametrize(("spec", "players"), [("policy:level=2", 4), ("policy:temperature=3", 2)])
def test_a_file_brings_its_own_level(spec, players, tmp_path, scale):
    path, policy = export(spec, tmp_path / "cpu", players=players), load(spec).for_players(players)
    assert_plays_like(policy, fresh_turns(policy, scale), partial(in_node, path=path))


def test_a_temperature_replaces_the_files(tmp_path):
    path, views = export(SAMPLE, tmp_path / "cpu", temperature=9), turns(Rules(players=2), 0)
    for temperature in (0, 2):
        options = [{"temperature": temperature, "draw": fraction(derive(0, 0))}]
        calls = [["choose", position_of(view), view.legal_actions, *options] for view in views]
        policy = load(f"{SAMPLE}:temperature={temperature}")
        actions = policy.act_batch(Views(views), [0] * len(views))
        assert in_node(calls, path) == [ACTION_NAMES[action] for action in actions]


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("policy-*.safetensors")), ids=lambda p: p.stem)
def test_it_reads_every_released_file(path, scale):
    assert_plays_like(load(path), fresh_turns(load(path), scale), partial(in_node, path=path))


@pytest.mark.parametrize("players", [2, 4])
def test_it_computes_every_input(players, tmp_path, scale):
    """Random weights give each input a say, which trained ones may not."""
    rng, path = np.random.default_rng(0), tmp_path / "random.safetensors"
    inputs, outputs = policy_inputs(players), suit_outputs_of(players)
    shapes = weight_shapes(inputs, 16, 2, outputs)
    weights = {name: rng.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    size = {"width": 16, "blocks": 2}
    header = PolicyHeader(**size, players=players, decks=[36, 40, 48], plays="sample", origin={})
    write_policy(path, header, weights)
    assert_plays_like(load(path), fresh_turns(load(path), scale), partial(in_node, path=path))


def test_it_passes_the_released_vectors():
    lines = (SAMPLES / "policy-v1.vectors.jsonl").read_text().splitlines()[1:]
    vectors = list(map(json.loads, lines))
    answers = in_node([["logits", each["position"], list(each["logits"])] for each in vectors])
    assert answers == [pytest.approx(each["logits"], abs=1e-4) for each in vectors]


def with_header(**changes):
    with safetensors.safe_open(SAMPLE, "numpy") as file:
        header = json.loads(file.metadata()["guinote"]) | changes
    tensors = safetensors.numpy.load_file(SAMPLE)
    return safetensors.numpy.save(tensors, {"guinote": json.dumps(header)})


def test_a_damaged_or_foreign_file_is_refused():
    good = SAMPLE.read_bytes()
    cases = {
        "damaged": [
            *(good[:size] for size in (9, 500, len(good) - 1)),
            good + b"\0",
            good[:-40] + bytes([good[-40] ^ 1]) + good[-39:],
            *(with_header(**each) for each in ({"width": 32}, {"blocks": 1e9}, {"players": 4})),
            with_header(temperature=0),
        ],
        "not a Guiñote policy": [
            b"",
            b"<!doctype html><title>Not found</title>",
            (SAMPLES / "policy-v1.onnx").read_bytes(),
            (SAMPLES / "evaluation-v1.safetensors").read_bytes(),
            safetensors.numpy.save({"weight": np.zeros(3)}),
        ],
        "upgrade guinote-opponent": [
            with_header(**each)
            for each in ({"format_version": 9}, {"architecture": "new"}, {"observation_version": 2})
        ],
    }
    wanted = [(cause, content) for cause, files in cases.items() for content in files]
    *answers, whole = in_node([["load", list(content)] for _, content in (*wanted, ("", good))])
    for (cause, _), answer in zip(wanted, answers, strict=True):
        assert cause in answer["error"]
    assert whole["architecture"] == "suit-residual-v1"


def test_another_table_and_bad_options_are_refused():
    rules = Rules(), Rules(players=2, deck=48), Rules(players=2)
    four, large, fit = (
        (position_of(Game(each, 0).view(0)), Game(each, 0).legal_actions()) for each in rules
    )
    cases = [
        ("is for 2 players with 40 cards", ["choose", *four]),
        ("is for 2 players with 40 cards", ["winChance", large[0]]),
        ("legal must be a list", ["choose", fit[0]]),
        ("temperature must be", ["choose", *fit, {"temperature": -1}]),
        ("temperature must be", ["choose", *fit, {"temperature": "3"}]),
        ("random() must give", ["choose", *fit, {"temperature": 1, "draw": 1}]),
    ]
    for (cause, _), answer in zip(cases, in_node([call for _, call in cases]), strict=True):
        assert cause in answer["error"]
