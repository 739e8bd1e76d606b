import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

from guinote_agents import evaluate, load
from guinote_env import Batch, Game, GuinoteError, Rules, Views
from guinote_train import export
from guinote_train.runs.recipe import Recipe
from tests.support import TABLES, table_id


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("spec", ["policy-v1", "policy-v2"])
def test_a_shipped_file_is_small_and_holds_the_settings_of_its_run(spec, players):
    shipped = load(spec)
    assert shipped.path(players).stat().st_size <= 10**6
    recipe = Recipe.from_settings(shipped.for_players(players).metadata["origin"]["settings"])
    assert (recipe.rules.players, recipe.network.width) == (players, 96)


@pytest.mark.parametrize(
    ("spec", "pinned"),
    [
        ("policy-v1", ["c38fe643cacc316a", "1259fc7fec4e885e"]),
        ("policy-v2", ["0aa53ff811480121", "0415407a60f94ae4"]),
    ],
)
def test_the_files_of_a_version_never_change(spec, pinned):
    assert [digest[:16] for digest in load(spec).files().values()] == pinned


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_it_beats_the_heuristic_at_every_table(table):
    house = replace(table, open_cantes=True, many_cantes=True, exchange_any=True)
    for rules in (table, house):
        assert evaluate("policy", "heuristic", rules, 300, seed=4).ci95[0] > 0.6


@pytest.mark.full
@pytest.mark.parametrize("players", [2, 4])
def test_it_beats_the_version_before(players):
    assert evaluate("policy-v2", "policy-v1", Rules(players=players), 40_000, seed=4).ci95[0] > 0.5


def test_one_call_may_mix_tables():
    agent, batch = load("policy"), Batch(TABLES, size=60, seed=0)
    for _ in range(37):
        batch.step(batch.random_actions())
    views = batch.views()
    files = {players: load(agent.path(players)) for players in (2, 4)}
    alone = [files[view.rules.players].act_batch(Views([view]), [0])[0] for view in views]
    assert agent.act_batch(views, np.arange(60)).tolist() == alone


def test_it_gives_probabilities_and_may_sample():
    view = Game(Rules(players=2), 3).view(0)
    chances = load("policy").probabilities(view)
    assert max(chances, key=chances.get) == load("policy").act(view)
    assert 0.1 < load("policy").win_chance(view) < 0.9
    views = Batch(Rules(), size=500, seed=0).views()
    best, drawn = (
        load(spec).act_batch(views, np.arange(500)) for spec in ("policy", "policy:plays=sample")
    )
    assert (best != drawn).any()
    with pytest.raises(GuinoteError, match="plays must be one of"):
        load("policy:plays=well")


def test_a_copy_carries_no_weights():
    agent = load("policy")
    agent.act(Game().view(0))
    assert len(pickle.dumps(copy.deepcopy(agent))) < 1000


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_result_names_the_files_without_their_folder(version):
    result = evaluate("expert:worlds=1", f"policy-{version}", Rules(players=2), 1)
    assert result.agents == ("expert-v2:worlds=1", f"policy-{version}")
    names = {f"policy-{each}-{seats}p.safetensors" for each in ("v2", version) for seats in (2, 4)}
    assert set(result.files) == names


def test_it_exports(tmp_path):
    assert load(export("policy", tmp_path / "four")).metadata["players"] == 4
    two = load(export("Policy-v1", tmp_path / "two", players=2))
    assert two.metadata == load("policy-v1").for_players(2).metadata
    with pytest.raises(GuinoteError, match="is for 2 players: drop --players"):
        export(tmp_path / "two", tmp_path / "other", players=4)
