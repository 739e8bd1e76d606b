import numpy as np
import pytest

from guinote_agents import load
from guinote_agents.specs import BUILT_IN
from guinote_env import Game, GuinoteError, Rules
from guinote_train import export, train
from guinote_train.resolving import resolve
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.recipe_file import read_overrides
from tests.support import SAMPLES, TINY, same
from tests.train.runs.test_runs import arrays, interrupted
from tests.train.trainers import trainer_of

MIXED = TINY | {
    "mix.decks": [40, 36, 48],
    "mix.opponents": ["heuristic", "past"],
    "mix.opponent_share": 0.5,
    "mix.partners": "random",
    "mix.partner_share": 0.25,
}


def test_each_lineup_gets_its_share_and_the_learner_only_its_own_seats():
    (env,) = trainer_of(MIXED | {"mix.opponents": "policy"}).envs
    movers = [set() for _ in range(16)]
    env.begin(0)
    for _ in range(60):
        views, mask = env.hands.views(np.arange(16)), env.observe()["action_mask"]
        for seen, view in zip(movers, views, strict=True):
            seen.add(view.seat)
        assert (mask.sum(dim=1) > 1).all()
        env.step(mask.byte().argmax(dim=1))
    assert movers == 4 * [{0, 1, 2, 3}] + 8 * [{0, 2}] + 4 * [{0, 1, 3}]
    assert [view.rules.deck for view in views] == (6 * [40, 36, 48])[:16]


def test_the_pool_takes_any_number_of_agents_each_with_a_weight():
    pool = {"mix.opponents": ["heuristic", "random"] * 6, "mix.opponent_weights": [3, 1] * 6}
    (env,) = trainer_of(pool | {"mix.opponent_share": 0.75, "ppo.hands": 32}).envs
    env.begin(0)
    # The critic can tell every one of them from the others.
    _, counts = env.observe()["lineup"][:, 4:].unique_consecutive(dim=0, return_counts=True)
    assert counts.tolist() == [8] + [3, 1] * 6
    assert len(env.observe()["lineup"][:, 4:].unique(dim=0)) == 13


def test_a_mixed_run_resumes_exactly_and_plays_with_every_deck(tmp_path):
    train("quick-4p", tmp_path / "whole", settings=MIXED)
    train(None, interrupted(tmp_path / "parts", 3, MIXED), resume=True)
    assert same(arrays(tmp_path / "whole"), arrays(tmp_path / "parts"))
    agent = load(export(tmp_path / "whole", tmp_path / "cpu.safetensors"))
    for deck in (36, 40, 48):
        view = Game(Rules(deck=deck), 0).view(0)
        assert agent.act(view) in view.legal_actions


@pytest.mark.parametrize("frozen", ["tests.agents.mine:First", str(SAMPLES / "run-v1")])
def test_a_frozen_agent_may_be_a_users_agent_or_a_run(tmp_path, frozen):
    settings = TINY | {"steps": 512, "mix.opponents": frozen, "mix.opponent_share": 1}
    assert train("quick-2p", tmp_path, settings=settings).steps == 512


@pytest.mark.parametrize(
    ("frozen", "words"),
    [
        ("heurstic", "mix.partners: .*did you mean 'heuristic'"),
        ("heuristic+random", "one seat"),
        (SAMPLES / "run-v1", "is for 2 players"),
    ],
)
def test_a_frozen_agent_that_cannot_play_is_refused_before_any_work(tmp_path, frozen, words):
    settings = read_overrides([f"mix.partners=[{frozen}]", "mix.partner_share=0.5"])
    with pytest.raises(GuinoteError, match=words):
        train("quick-4p", tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("kept", ["model.", "model.actor."])
def test_a_run_starts_from_a_runs_or_a_policys_weights(tmp_path, kept):
    start = run = SAMPLES / "run-v1"
    if kept == "model.actor.":
        start = export(run, tmp_path / "cpu.safetensors")
    interrupted(tmp_path / "run", 0, TINY | {"start": str(start), "seed": 9}, "quick-2p")
    assert same(Checkpoint.read(tmp_path / "run").part(kept), Checkpoint.read(run).part(kept))
    with pytest.raises(GuinoteError, match=r"set network\.width = 16"):
        train("quick-2p", tmp_path / "wide", settings={"start": str(start)})


def test_a_frozen_agent_may_move_but_not_change_before_a_resume(tmp_path):
    frozen = export(SAMPLES / "run-v1", tmp_path / "frozen")
    settings = TINY | {"mix.opponents": str(frozen), "mix.opponent_share": 0.5}
    run = interrupted(tmp_path / "run", 1, settings, "quick-2p")
    moved = frozen.rename(tmp_path / "moved")
    export(SAMPLES / "policy-v1.safetensors", frozen)
    with pytest.raises(GuinoteError, match="had the opponent pool"):
        train(None, run, resume=True)
    assert train(None, run, resume=True, settings={"mix.opponents": str(moved)}).steps == 2048


def test_a_run_resumes_with_the_versions_that_it_began_with(tmp_path, monkeypatch):
    settings = TINY | {"mix.opponents": "Policy:temperature=2+heuristic", "mix.opponent_share": 0.5}
    settings |= {"mix.partners": "policy", "mix.partner_share": 0.25}
    with monkeypatch.context() as released:
        released.setitem(BUILT_IN, "policy", BUILT_IN["policy-v1"])
        train("quick-4p", tmp_path / "whole", settings=settings)
        run = interrupted(tmp_path / "run", 1, settings, "quick-4p")
    train("quick-4p", run, resume=True, settings=settings)
    resumed, whole = Checkpoint.read(run), Checkpoint.read(tmp_path / "whole")
    assert resumed.opponents == ["policy-v1:temperature=2", "heuristic-v1", "policy-v1"]
    assert same(resumed.part("model."), whole.part("model."))


@pytest.mark.parametrize("teacher", ["{}", "expert:worlds=2,policy={}"])
def test_a_teachers_file_may_not_change_before_a_resume(tmp_path, teacher):
    file = export(SAMPLES / "run-v1", tmp_path / "teacher.safetensors")
    settings = TINY | {"teacher": teacher.format(file), "rules.players": 2}
    run = interrupted(tmp_path / "run", 0, settings | {"log.evaluation_deals": 1}, "imitate")
    export(SAMPLES / "policy-v1.safetensors", file, force=True)
    with pytest.raises(GuinoteError, match=r"had the teacher .* back as it was"):
        train(None, run, resume=True)
    export(SAMPLES / "run-v1", file, force=True)
    resolve(Checkpoint.read(run), run)


@pytest.mark.parametrize("teacher", ["Policy", " policy:temperature=+2"])
def test_a_copy_goes_on_with_the_version_of_its_teacher(tmp_path, monkeypatch, teacher):
    settings = TINY | {"teacher": teacher, "log.evaluation_deals": 5}
    with monkeypatch.context() as released:
        released.setitem(BUILT_IN, "policy", BUILT_IN["policy-v1"])
        train("imitate", tmp_path / "whole", settings=settings)
        run = interrupted(tmp_path / "run", 1, settings, "imitate")
    train(None, run, resume=True)
    resumed, whole = Checkpoint.read(run), Checkpoint.read(tmp_path / "whole")
    assert same(resumed.part("model."), whole.part("model."))


def test_the_chance_of_winning_learns_from_self_play_or_else_from_all_hands():
    def share_counted(share):
        settings = TINY | {"mix.opponents": "random", "mix.opponent_share": share}
        return trainer_of(settings).envs[0].observe()["self_play"].float().mean()

    assert (share_counted(0.25), share_counted(1)) == (0.75, 1)
