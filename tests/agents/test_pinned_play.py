"""A versioned agent's play never changes. To change it, add a version."""

import hashlib

import pytest

from guinote_agents import self_play
from guinote_env import Rules
from tests.support import TABLES

HOUSE_RULES = {"open_cantes": True, "many_cantes": True, "exchange_any": True}
EVERY_KIND = [
    *TABLES,
    Rules(players=2, **HOUSE_RULES),
    Rules(auto_announce=True, auto_declare=True),
]


def digest_of_play(spec, hands):
    records = (record for rules in EVERY_KIND for record in self_play(spec, rules, hands, seed=3))
    return hashlib.sha256(repr([each.hands[0].actions for each in records]).encode()).hexdigest()


@pytest.mark.parametrize(
    ("spec", "hands", "pinned"),
    [
        ("policy-v1", 50, "eaf219a54a821a16"),
        ("policy-v1:plays=sample", 50, "23c50d699dd06b0b"),
        ("policy-v2", 50, "9c2c23d0cbfce489"),
        ("policy-v2:plays=sample", 50, "3eaab556f73cba92"),
        ("policy-v2:level=1", 5, "4b3c66c4c88f0085"),
        ("policy-v2:level=2", 5, "8d9d1e4c6ffaf64a"),
        ("policy-v2:level=3", 5, "3ee9de30e12a4f6a"),
        ("policy-v2:level=4", 5, "b566ae0a900761ec"),
        ("policy-v2:level=5", 50, "9c2c23d0cbfce489"),
        ("expert-v2:worlds=60", 1, "1a55b707f1879ec2"),
        ("pimc-v1", 2, "4260753cf0f8c4d9"),
        ("ismcts-v1", 1, "a0a6b00a6f075bd5"),
        pytest.param("expert-v2", 3, "bc74b1ef00bf1b28", marks=pytest.mark.full),
    ],
)
def test_every_action_is_the_released_one(spec, hands, pinned):
    assert digest_of_play(spec, hands)[:16] == pinned


@pytest.mark.parametrize("spec", ["pimc-v1:worlds=9", "ismcts-v1:iterations=50", "expert:worlds=9"])
def test_a_search_plays_alike_in_parts_of_any_size(spec, monkeypatch):
    def actions():
        return [each.hands[0].actions for each in self_play(spec, Rules(players=2), 2)]

    whole = actions()
    monkeypatch.setattr("guinote_agents.search.baselines._PART", 4)
    monkeypatch.setattr("guinote_agents.search.beliefs.WORLDS_AT_ONCE", 4)
    assert actions() == whole
