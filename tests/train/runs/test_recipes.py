import re

import pytest

from guinote_env import GuinoteError
from guinote_train import train
from guinote_train.runs.folder import new_run
from guinote_train.runs.recipe import SETTING_NAMES, Recipe
from guinote_train.runs.recipe_file import read_grid, read_overrides, read_settings
from tests.support import ROOT

CLEAN = "# Guiñote\nsteps = 5000\n\n[rules]\nplayers = 2\n\n[ppo]\nlr = 1e-3\n"


@pytest.mark.parametrize("players", [2, 4])
def test_the_quick_recipes_are_budgeted_in_steps(players, tmp_path):
    recipe = new_run(f"quick-{players}p", {}, tmp_path).recipe
    assert (recipe.rules.players, recipe.minutes) == (players, None)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "  \n\n\t").encode(),
        CLEAN.upper().encode(),
        CLEAN.replace("5000", "5e3").encode(),
        CLEAN.replace("1e-3", '"0.001"').encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    (tmp_path / "mine.toml").write_bytes(content)
    recipe = Recipe.from_settings(read_settings(tmp_path / "mine.toml"))
    assert (recipe.steps, recipe.rules.players, recipe.ppo.lr) == (5000, 2, 0.001)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("steps = ", "not valid TOML"),
        ("steps = 1\nSTEPS = 2", "set twice"),
        ("steps = 1\n[pop]\nlr = 0.1", "did you mean 'ppo.lr'"),
        ("[rules]\nsteps = 1", "did you mean 'steps'"),
        ("steps = 1\nminutes = 1", "either steps or minutes"),
        ("", "either steps or minutes"),
        ("steps = " + "[" * 5000, "nests too deeply"),
        ("#" * 70_000, "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused(tmp_path, content, words):
    (tmp_path / "mine.toml").write_text(content)
    with pytest.raises(GuinoteError, match=words):
        train(tmp_path / "mine.toml", tmp_path / "run")


@pytest.mark.parametrize(
    ("assignment", "words"),
    [
        ("ppo.lrr=1e-3", "did you mean 'ppo.lr'"),
        ("lr=1e-3", "did you mean 'ppo.lr'"),
        ("ppo.learning_rate=1e-3", "did you mean 'ppo.lr'"),
        ("network.widht=32", "did you mean 'network.width'"),
        ("ppo.lr", "name=value"),
        ("ppo.lr=-1", "ppo.lr cannot be -1: it should be greater than 0"),
        ("ppo.lr=nan", "ppo.lr cannot be nan"),
        ("ppo.lr=fast", "ppo.lr cannot be 'fast'"),
        ("ppo.epochs=true", "ppo.epochs cannot be True"),
        ("steps=2.5", "steps cannot be 2.5"),
        ("network.width=30", "multiple of 16"),
        ("ppo.hands=1", "must be from ppo.minibatch"),
        ("mix.opponents=heuristic", "mix.opponents and mix.opponent_share go together"),
        ("mix.opponent_weights=[1, 2]", "has 2 numbers for 0 agents"),
        ("ppo.num_envs=64", "did you mean 'ppo.hands'"),
        ("ppo.num_steps=64", "did you mean 'ppo.turns'"),
        ("mix.decks=[36, 48]", "must include rules.deck"),
        ("mix.decks=[40, 52]", "mix.decks cannot be 52"),
        ("start=r11", "start: there is no agent"),
        ("start=heuristic", "has no weights"),
        ("rules.players=3", "rules.players must be one of 2, 4"),
    ],
)
def test_a_bad_setting_is_refused_before_any_work(tmp_path, assignment, words):
    with pytest.raises(GuinoteError, match=words):
        train("quick-2p", tmp_path / "run", settings=read_overrides([assignment]))
    assert not (tmp_path / "run").exists()


def test_a_misspelt_recipe_gets_the_nearest_name():
    with pytest.raises(GuinoteError, match="did you mean 'quick-4p'"):
        read_settings("quik-4p")


@pytest.mark.parametrize("players", [2, 4])
def test_the_strong_recipes_start_from_nothing_on_a_gpu(players):
    recipe = Recipe.from_settings(read_settings(f"strong-{players}p"))
    assert (recipe.rules.players, recipe.start, recipe.device) == (players, None, "cuda")


def test_a_start_gets_small_steps_unless_they_are_set(tmp_path):
    def steps(**settings):
        ppo = new_run("quick-2p", settings, tmp_path).recipe.ppo
        return ppo.lr, ppo.warmup

    assert steps()[0] > 1e-3
    assert steps(start="policy") == (5e-5, 0.1)
    assert steps(start="policy", **{"ppo.lr": 1e-3}) == (1e-3, 0.1)


@pytest.mark.parametrize(("hands", "minibatch"), [(128, 4096), (256, 8192)])
def test_a_recipes_minibatch_gives_way_to_a_smaller_rollout(hands, minibatch, tmp_path):
    recipe = new_run("quick-2p", {"ppo.hands": hands}, tmp_path).recipe
    assert recipe.ppo.minibatch == minibatch


def test_a_new_budget_replaces_the_old(tmp_path):
    recipe = new_run("quick-2p", {"minutes": 30}, tmp_path).recipe
    assert (recipe.steps, recipe.minutes) == (None, 30)


def test_the_docs_list_every_setting_with_its_default():
    page = (ROOT / "docs" / "training.md").read_text()
    listed = dict(
        re.findall(
            r"^\| `([\w.]+)` \| ([^|]*?) ?\|", page.split("## Settings")[1].split("\n## ")[0], re.M
        )
    )
    defaults = Recipe(steps=1).settings() | {"steps": None}
    for name in SETTING_NAMES:
        if not name.startswith("rules."):
            values = defaults[name] if isinstance(defaults[name], tuple) else [defaults[name]]
            text = ", ".join(str(each) for each in values if each is not None)
            assert listed[name] == (text or "none")


@pytest.mark.parametrize(
    ("assignment", "value"),
    [
        ("mix.opponents=[mine:Bot:a=1,b=2]", ["mine:Bot:a=1,b=2"]),
        ("mix.opponents=[past, mine:Bot:a=1, b=[2,3], 7]", ["past", "mine:Bot:a=1,b=[2,3]", "7"]),
        ("mix.opponents=[pimc:worlds=4,a/lr=1,seed=0]", ["pimc:worlds=4", "a/lr=1,seed=0"]),
        ("""mix.opponents=["a,b", 'c']""", ["a,b", "c"]),
        ("mix.opponents=[]", []),
        ("mix.decks=[40, 36]", [40, 36]),
        ("start=2026-12-26", "2026-12-26"),
        ("start=1.10", "1.10"),
        ("start=007", "007"),
        ("steps=1_000_000", 1_000_000),
        ("network.compiled=False", False),
    ],
)
def test_what_a_setting_on_the_command_line_means(assignment, value):
    assert repr(*read_overrides([assignment]).values()) == repr(value)


def test_a_grid_keeps_a_specs_options_together():
    grid = read_grid(["network.actor=nets:Mlp:width=8,depth=2,nets:Mlp", "mix.decks=[40],[40,36]"])
    assert list(grid.values()) == [["nets:Mlp:width=8,depth=2", "nets:Mlp"], [[40], [40, 36]]]
