import pytest

from guinote_agents import load
from guinote_env import Game, GuinoteError

MINE = "tests.agents.mine"


@pytest.mark.parametrize("spec", ["heuristic", "heuristic-v1", " Heuristic "])
def test_a_bare_name_means_the_newest_version(spec):
    assert load(spec).name == "heuristic-v1"


def test_a_users_class_gets_typed_options_and_the_seed():
    agent = load(f"{MINE}:Dice:careful=False, label=C:/x.pt,depth=2,rate=1e+2", seed=3)
    assert repr(agent.settings) == "(False, 'C:/x.pt', 2, 100.0)"
    assert agent.rng.random() == load(f"{MINE}:Dice", seed=3).rng.random()


def test_a_policy_is_a_path_even_with_odd_characters(policy_path):
    odd = policy_path.rename(policy_path.with_name("a+b: ñ"))
    assert load(odd).metadata == load(str(odd)).metadata
    assert load(f"{odd}:plays=sample").metadata["plays"] == "sample"


def test_partners_take_a_seat_each():
    team = load(f"heuristic+{MINE}:First")
    for seat, kind in enumerate([str, str, int, int]):
        assert type(team.act(Game(leader=seat).view(seat))) is kind


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("heuristc", "did you mean 'heuristic'"),
        ("heuristic:depth=2", "no option 'depth'"),
        ("heuristic:deep", "write heuristic's options as"),
        ("random:a=1,a=2", "each key once"),
        ("", "text of 1 to"),
        ("x" * 5000, "text of 1 to"),
        (None, "text of 1 to"),
        ("random+", "joins two partners"),
        ("random+random+random", "joins two partners"),
        ("missing.safetensors", "cannot read missing.safetensors"),
        ("no_such_module:Bot", "cannot import no_such_module.*current folder"),
        (f"{MINE}:Dise", "did you mean 'Dice'"),
        (f"{MINE}:Dice:dept=1", "did you mean 'depth'"),
        (f"{MINE}:Elsewhere", "missing a required argument: 'not_in'"),
        ("fractions:Fraction", "must have a method act"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_spec_is_explained(spec, words):
    with pytest.raises(GuinoteError, match=words):
        load(spec)
