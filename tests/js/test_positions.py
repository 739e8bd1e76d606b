import random
from contextlib import suppress

import pytest

from guinote_agents import load
from guinote_agents.policy.moves import move_in
from guinote_agents.policy.shipped import LEVELS
from guinote_agents.positions.position import Position, inputs_from, read_position
from guinote_agents.positions.views import position_of, views_of
from guinote_env import ACTION_NAMES, GuinoteError
from guinote_env.lowlevel import derive, fraction
from guinote_train import export
from tests.agents.positions.plain_app import SingsBeforeTheDraw, WinnerLeadsTheVuelta, play_hands
from tests.agents.positions.vectors import IMPOSSIBLE, VECTORS, vectors_for
from tests.js.running import bits, in_node, turns
from tests.support import TABLES


@pytest.mark.parametrize("players", [2, 4])
def test_it_passes_the_vectors(players):
    vectors = vectors_for(players)
    calls = [["move", each["position"]] for each in (*vectors, *IMPOSSIBLE)]
    answers = in_node(calls, load("policy-v2").path(players))
    for vector, answer in zip((*vectors, *IMPOSSIBLE), answers, strict=True):
        if "refused" in vector:
            assert vector["refused"] in answer["error"]
            continue
        assert answer["action"] == vector["action"]
        for key in ("logits", "win_chance"):
            assert answer[key] == pytest.approx(vector[key], abs=1e-4)


@pytest.mark.full
def test_with_every_key_the_observation_is_the_engines(scale):
    views = [view for table in TABLES for seed in range(scale) for view in turns(table, seed)]
    assert in_node([["encode", position_of(view)] for view in views]) == list(map(bits, views))


def changed(value, rng):
    """With one thing in it dropped, repeated or replaced."""
    if isinstance(value, list | dict) and value and rng.random() < 0.95:
        copy, at = (
            value.copy(),
            rng.choice([*value] if isinstance(value, dict) else range(len(value))),
        )
        if (draw := rng.random()) < 0.15:
            del copy[at]
        elif draw < 0.25 and isinstance(copy, list):
            copy.append(changed(copy[at], rng))
        else:
            copy[at] = changed(copy[at], rng)
        return copy
    alike = {
        str: [*ACTION_NAMES, *"OCEB" * 4],
        int: [-1, 0, 1, 2, 3, 4, 40, 331],
        bool: [False, True],
    }
    odd = [None, "", {}, [], 1.5, True, 1, [rng.choice(ACTION_NAMES)]]
    return rng.choice(alike.get(type(value), odd) if rng.random() < 0.9 else odd)


def test_it_refuses_and_fills_in_what_python_does(scale):
    rng, positions = random.Random(0), []
    for vector in rng.choices(VECTORS, k=600 * scale):
        kept = [
            key
            for key, field in Position.model_fields.items()
            if field.is_required() or rng.random() < 0.6
        ]
        position = {key: each for key, each in vector["position"].items() if key in kept}
        positions.append(changed(position, rng) if rng.random() < 0.8 else position)
    for app in (SingsBeforeTheDraw, WinnerLeadsTheVuelta):
        for players in (2, 4):
            asked, _ = play_hands(app, players, scale, lambda each: rng.choice(each["legal"]))
            positions += [position for position, _ in asked]
    answers = in_node([["encode", each] for each in positions])
    for position, answer in zip(positions, answers, strict=True):
        wanted = None
        with suppress(GuinoteError):
            parsed = read_position(position)
            wanted = bits(views_of(inputs_from(parsed), parsed.players)[0])
        assert (None if "error" in answer else answer) == wanted, (position, answer)
    assert 0.2 < sum("error" in each for each in answers) / len(answers) < 0.7


@pytest.mark.parametrize("players", [2, pytest.param(4, marks=pytest.mark.full)])
def test_one_file_plays_every_level(players, tmp_path, scale):
    path = export("policy:level=2", tmp_path / "cpu", players=players)
    positions = [each["position"] for each in vectors_for(players)[:: 1 if scale > 1 else 7]]
    asked = [(each, level) for each in positions for level in LEVELS]
    calls = [
        ["move", each, {"level": level, "draw": fraction(derive(seed, 0))}]
        for seed, (each, level) in enumerate(asked)
    ]
    for seed, ((each, level), answer) in enumerate(zip(asked, in_node(calls, path), strict=True)):
        policy, position = load(f"policy:level={level}"), read_position(each)
        assert answer["action"] == move_in(position, policy, seed)["action"]
        logits = policy.for_players(players).styled_logits(views_of(inputs_from(position), players))
        wanted = {action: logits[0, ACTION_NAMES.index(action)] for action in answer["logits"]}
        assert answer["logits"] == pytest.approx(wanted, rel=1e-4, abs=1e-4)


def test_bad_options_throw():
    position = vectors_for(2)[0]["position"]
    cases = {
        '"levle" is unknown': {"levle": 1},
        "level: 0 is not one of": {"level": 0},
        'level: "3" is not one of': {"level": "3"},
        "drop one": {"level": 1, "temperature": 2},
    }
    calls = [["move", position, options] for options in cases.values()]
    calls += [["choose", position, position["legal"], options] for options in cases.values()]
    for cause, answer in zip([*cases] * 2, in_node(calls, load("policy").path(2)), strict=True):
        assert cause in answer["error"]
    forty = position | {"deck": 40}
    assert "only the shipped policy" in in_node([["move", forty, {"level": 1}]])[0]["error"]
