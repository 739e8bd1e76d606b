import json
from pathlib import Path

import pytest

from guinote_agents import evaluate, load, review
from guinote_agents.policy.runs import kept_actor_path
from guinote_agents.policy.tensor_file import read_tensors, write_tensors
from guinote_agents.specs import spec_of, stored_source
from guinote_env import GuinoteError, Rules, read_records
from guinote_train import export
from guinote_train.runs.folder import new_run
from guinote_train.runs.teachers import holds_records
from guinote_train.start import _read
from tests.agents.networks import write_run
from tests.support import same


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("expert", "is a search on top of a network.*export policy$"),
        ("Expert-v2:policy=runs/a,worlds=9", "export runs/a$"),
        ("heuristic", "no network to export.*guinote imitate"),
        ("pimc:worlds=9", "no network to export"),
        ("tests.agents.mine:First", "no network to export"),
        ("runs/missing", "there is no run in runs/missing"),
    ],
)
def test_what_cannot_be_exported_is_told_why(source, words, tmp_path):
    with pytest.raises(GuinoteError, match=words):
        export(source, tmp_path / "cpu.safetensors")


def test_a_name_means_the_same_to_every_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_run(Path("policy"))
    Path("heuristic").write_text("not records")
    shipped, own = load("policy").for_players(2).weights, load(Path("policy")).weights
    for spec, weights in (("policy", shipped), ("./policy", own), (Path("policy"), own)):
        assert same(load(export(spec, "cpu", players=2, force=True)).weights, weights)
        again = evaluate(spec, "random", Rules(players=2), 1).agents[0]
        for text in (again, spec_of("spec", spec)):
            assert same(load(text).for_players(2).weights, weights)
            assert same(load(f"expert:policy={text}")._policy.for_players(2).weights, weights)
        started = new_run("quick-2p", {"start": spec_of("start", spec)}, Path("new"))
        assert same(_read(started.recipe.start, 2)[1], weights)
    assert stored_source("./policy@0.5") == Path("policy@0.5")
    with pytest.raises(GuinoteError, match="not the plain path"):
        stored_source("policy")
    assert [holds_records(each) for each in ("heuristic", "./heuristic")] == [False, True]


def test_nothing_that_is_handed_on_names_a_folder(tmp_path):
    home = tmp_path / "ana's home"
    paths = {"start": f"{home}/first", "mix.opponents": [f"expert:policy={home}/cpu.onnx"]}
    run = write_run(home / "run", **paths)
    header, weights = read_tensors(kept_actor_path(run, 520, False), "policy", 2)
    header["origin"]["settings"] |= paths  # as the first releases wrote it
    write_tensors(home / "old", "policy", 1, header, weights)
    files = [export(run, home / "a"), export(home / "old", home / "b")]
    evaluate(run, files[0], deals=1, record=home / "games")
    (record, _) = read_records(home / "games")
    (home / "review").write_text(json.dumps(review(record, 0, policy=run, worlds=2).to_dict()))
    for path in (*files, kept_actor_path(run, 520, False), home / "games", home / "review"):
        assert b"s home" not in path.read_bytes(), path.name
    assert load(files[1]).metadata["origin"]["settings"]["start"] == "first"
