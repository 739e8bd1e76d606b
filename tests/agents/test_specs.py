import random
from pathlib import Path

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
        ("expert-v1", "did you mean 'expert-v2'"),
        ("policy-v1:level=2", "has no levels: use policy:level=2"),
        ("heuristic:depth=2", "no option 'depth'"),
        ("heuristic:deep", "write heuristic's options as"),
        ("random:a=1,a=2", "each key once"),
        ("expert:policy=grid/lr=1,b=0/cpu", "ends a path, put that in quotes"),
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


@pytest.mark.parametrize(
    ("folder", "quote"),
    [
        *((each, "") for each in ("grid/ppo.lr=0.001,seed=0", "my runs", "1e+2", "it's [old]")),
        *((each, '"') for each in ("a+1", "a,worlds=3", "a:b=1,c+d")),
    ],
)
def test_a_path_may_hold_any_separator(folder, quote, policy_path, monkeypatch):
    monkeypatch.chdir(policy_path.parent)
    Path(folder).mkdir(parents=True)
    path = str(policy_path.rename(f"{folder}/cpu.safetensors"))
    typed = f"{quote}{path}{quote}"
    assert load(path).name == path
    assert load(f"{typed}:plays=sample").name == f"{path}:plays=sample"
    expert = load(f"expert:policy={typed},worlds=7")
    assert (list(expert.files()), expert._budget) == ([path, *load("policy").files()], 7)
    assert load(expert.name).name == load(f'expert:worlds=7, policy="{path}"').name == expert.name
    for partners in [(typed, "random"), ("random", typed), (expert.name, expert.name)]:
        assert load("+".join(partners)).specs == partners


@pytest.mark.parametrize("name", ["007", "1.10", "true", "2026-12-26"])
def test_a_path_that_looks_like_a_value_stays_a_path(name, policy_path, monkeypatch):
    monkeypatch.chdir(policy_path.parent)
    policy_path.rename(name)
    assert list(load(f"expert:policy={name}").files()) == [name, *load("policy").files()]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("+3", 3),
        ("20_000", 20000),
        ("2026_12_26", "2026_12_26"),
        ("1.2.3", "1.2.3"),
        ('"a,b=1+c"', "a,b=1+c"),
        ("'12'", "12"),
        (r'"C:\runs\new"', r"C:\runs\new"),
        ("[64, [1.5,x], TRUE,]", [64, [1.5, "x"], True]),
        ("[draft", "[draft"),
        ("", ""),
    ],
)
def test_an_options_value(text, value):
    assert repr(load(f"{MINE}:Dice:label={text},depth=2").settings[1:3]) == repr((value, 2))


def test_no_text_raises_anything_but_a_clear_error(scale):
    rng, pieces = random.Random(0), [*"+,=:[]\"' @~.\0\\1e", "expert", "policy", "worlds", "pimc"]
    specs = ["".join(rng.choices(pieces, k=rng.randrange(1, 12))) for _ in range(1000 * scale)]
    refused = 0
    for spec in [
        *specs,
        *(f"pimc:worlds={each}" for each in specs),
        "pimc:worlds=" + "[" * 4000 + "]",
    ]:
        try:
            load(spec)
        except GuinoteError:
            refused += 1
    assert refused > 1900 * scale
