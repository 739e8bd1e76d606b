import numpy as np
import pytest

from guinote_agents import evaluate, load
from guinote_agents.specs import is_built_in
from guinote_env import ACTION_NAMES, Batch, Game, GuinoteError, Rules
from tests.support import SAMPLES, game_with, play

SOURCES = [
    "policy",
    *(SAMPLES / name for name in ("policy-v1.safetensors", "policy-v1.onnx", "run-v1")),
]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: str(source).split("/")[-1])
def test_a_temperature_divides_the_logits_of_any_policy(source):
    view = Game(Rules(players=2), 1).view(0)
    plain, warm = load(source), load(f"{source}:temperature=4", seed=0)
    odds = np.array([*plain.probabilities(view).values()]) ** (1 / 4)
    assert [*warm.probabilities(view).values()] == pytest.approx(odds / odds.sum(), abs=1e-5)
    assert warm.win_chance(view) == plain.win_chance(view) and warm.name.endswith(":temperature=4")
    assert len({warm.act(view) for _ in range(50)}) > 1
    cold = load(f"{source}:temperature=0")
    assert {cold.act(view) for _ in range(5)} == {plain.act(view)}


@pytest.mark.parametrize("players", [2, 4])
def test_the_weakest_level_announces_like_the_club_player(players):
    batch, announced = Batch(Rules(players=players), 300, seed=0), set()
    weakest, club = load("policy:level=1"), load("heuristic")
    for turn in range(130):
        views, seeds = batch.views(), np.arange(300) + 300 * turn
        actions, routine = weakest.act_batch(views, seeds), club.act_batch(views, seeds)
        kinds = [
            [ACTION_NAMES[each].split()[0] if each >= 48 else "card" for each in row]
            for row in (actions, routine)
        ]
        assert kinds[0] == kinds[1]
        announced |= set(kinds[0])
        batch.step(actions)
    assert announced == {"card", "sing", "exchange", "declare", "pass"}


@pytest.mark.parametrize(
    ("players", "actions", "considered"),
    [
        (2, "4O", {"1O", "3E", "4C", "4B"}),  # not the as and tres that lose
        (4, "4E, 5C, 5B", {"3E", "4C", "4B"}),
        (4, "4O, 5E, 5B", {"1O", "3E", "4C", "4B", "1C", "3B"}),  # its partner is winning
    ],
)
def test_a_beginner_throws_no_as_or_tres_on_a_lost_trick(players, actions, considered):
    hands = [*["4O 4E", "5C 5E", "5B"][: players - 1], "1O 3E 1C 3B 4C 4B"]
    game = play(game_with(hands, "2E"), actions)
    chances = load("policy:level=1").probabilities(game.view(players - 1))
    assert {card for card, chance in chances.items() if chance} == considered


def test_a_beginner_sings_the_40_before_a_20():
    game = play(game_with(["1O 10E 12E 10C 12C", "2O"], "4E"), "1O, 2O")
    assert load("policy:level=1").probabilities(game.view(0))["sing E"] == 1


@pytest.mark.parametrize("players", [2, 4])
def test_each_level_wins_its_share(players, scale):
    for level, share in enumerate([0.2, 0.35, 0.5, 0.65], 1):
        result = evaluate(f"policy:level={level}", "heuristic", Rules(players=players), 200 * scale)
        assert result.win_rate == pytest.approx(share, abs=0.07 if scale == 1 else 0.03)
        assert result.agents[0] == f"policy-v2:level={level}" and is_built_in(result.agents[0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        *((f"level={each}", "from 1 to 5") for each in (0, 6, 2.5, "easy", "true")),
        *((f"temperature={each}", "or a number") for each in (-1, 1e-9, 1e9, "nan", "hot", "true")),
        ("beginner=1", "true or false"),
        ("level=2,temperature=3", "drop temperature=3"),
        ("temperature=3,plays=best", "drop one"),
    ],
)
def test_bad_options_are_explained(options, words):
    with pytest.raises(GuinoteError, match=words):
        load(f"policy:{options}")
