import errno
import os
import shutil
import signal

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from guinote_agents import load
from guinote_env import Game, GuinoteError, Rules
from guinote_train import export, read_curves, train
from guinote_train.exporting.formats import suffix_for
from guinote_train.runs.checkpoint import Checkpoint
from guinote_train.runs.folder import claimed
from tests.support import SAMPLES, TINY, same


def arrays(folder):
    return Checkpoint.read(folder).arrays


def interrupted(folder, updates, settings=TINY, recipe="quick-4p"):
    def press_ctrl_c(progress, _fraction):
        if progress.updates == updates:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train(recipe, folder, settings=settings, report=press_ctrl_c)
    return folder


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    train("quick-4p", folder, settings=TINY)
    return folder


def test_a_seed_repeats_a_run(whole, tmp_path):
    for seed in (0, 1):
        train("quick-4p", tmp_path / str(seed), settings=TINY | {"seed": seed})
        assert same(arrays(tmp_path / str(seed)), arrays(whole)) == (seed == 0)


@pytest.mark.parametrize(("updates", "recipe"), [(0, None), (3, None), (5, "quick-4p")])
def test_ctrl_c_loses_nothing_and_resuming_is_exact(whole, tmp_path, updates, recipe):
    assert Checkpoint.read(interrupted(tmp_path, updates)).progress.updates == updates
    assert train(recipe, tmp_path, resume=True).steps == TINY["steps"]
    assert same(arrays(tmp_path), arrays(whole))


def test_a_run_may_go_on_with_other_threads_or_a_new_budget_but_nothing_else(tmp_path):
    interrupted(tmp_path, 2)
    with pytest.raises(GuinoteError, match=r"has ppo\.lr = .*, not 0\.5"):
        train(None, tmp_path, resume=True, settings={"ppo.lr": 0.5})
    with pytest.raises(GuinoteError, match=r"has rules\.players = 4, not 2"):
        train("quick-2p", tmp_path, resume=True)
    assert train(None, tmp_path, resume=True, settings={"threads": 1, "steps": 4096}).steps == 4096
    assert train("quick-4p", tmp_path, resume=True).steps == 4096


def test_a_budget_in_minutes_ends_the_run(tmp_path):
    settings = {name: TINY[name] for name in TINY if name != "steps"} | {"minutes": 0.002}
    assert train("quick-2p", tmp_path, settings=settings).seconds >= 0.12


def test_nothing_is_overwritten(whole, tmp_path):
    before = {file: file.read_bytes() for file in whole.rglob("*.*")}
    with pytest.raises(GuinoteError, match="holds a run: add --resume"):
        train("quick-4p", whole, settings=TINY)
    with pytest.raises(GuinoteError, match="is no policy file"):
        export(whole, whole / "checkpoint.safetensors", force=True)
    assert {file: file.read_bytes() for file in whole.rglob("*.*")} == before

    policy = export(whole, tmp_path / "cpu.safetensors")
    for taken in (tmp_path, policy):
        with pytest.raises(GuinoteError, match="not an empty folder"):
            train("quick-4p", taken, settings=TINY)
    with pytest.raises(GuinoteError, match="add --force"):
        export(whole, policy)
    assert load(export(whole, policy, sample=True, force=True)).metadata["plays"] == "sample"


def test_one_process_trains_in_a_folder(whole):
    with claimed(whole), pytest.raises(GuinoteError, match="another process is training"):
        train(None, whole, resume=True)


def test_a_missing_or_damaged_run_is_explained(whole, tmp_path):
    with pytest.raises(GuinoteError, match="drop --resume"):
        train("quick-4p", tmp_path, resume=True)
    with pytest.raises(GuinoteError, match="there is no run in"):
        export(tmp_path, tmp_path / "cpu.safetensors")
    (tmp_path / "checkpoint.safetensors").write_bytes(
        (whole / "checkpoint.safetensors").read_bytes()[:-9]
    )
    with pytest.raises(GuinoteError, match="truncated or damaged"):
        train(None, tmp_path, resume=True)


def test_a_diverged_run_keeps_its_last_good_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "guinote_train.algorithms.losses.value_loss", lambda values, _: values[:, 0] / 0
    )
    with pytest.raises(GuinoteError, match="diverged"):
        train("quick-4p", tmp_path, settings=TINY)
    assert Checkpoint.read(tmp_path).progress.updates == 0


def test_tensorboard_gets_the_curves(whole):
    events = EventAccumulator(str(whole)).Reload()
    for name in (
        "loss/policy",
        "loss/value",
        "policy/entropy",
        "policy/kl",
        "speed/steps_per_second",
    ):
        assert [event.step for event in events.Scalars(name)] == list(range(256, 2049, 256))
    for bot in ("random", "heuristic"):
        assert (
            events.Scalars(f"win_rate/{bot}")[-1].value
            == Checkpoint.read(whole).progress.win_rates[bot]
        )


def test_a_report_has_every_curve_and_the_live_networks(tmp_path):
    figures = {}

    def report(progress, _fraction):
        figures[progress.steps] = progress.figures
        if progress.updates == 2:
            progress.networks["actor"].own.requires_grad_(False).fill_(0.01)

    train("quick-2p", tmp_path, settings=TINY, report=report)
    for steps, row in read_curves(tmp_path).iterrows():
        assert figures[steps] == pytest.approx(row.dropna().to_dict())
    assert arrays(tmp_path)["model.actor.own"] == pytest.approx(0.01)


def test_a_parameter_that_a_report_replaces_is_not_left_untrained(tmp_path):
    def replace(progress, _fraction):
        actor = progress.networks["actor"]
        actor.own = torch.nn.Parameter(actor.own.detach().clone())

    with pytest.raises(GuinoteError, match="actor's own was added, replaced"):
        train("quick-2p", tmp_path, settings=TINY, report=replace)


def test_a_full_disk_is_named_with_its_file_and_loses_no_checkpoint(tmp_path, monkeypatch, capfd):
    def fill(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    interrupted(tmp_path, 2)
    with monkeypatch.context() as full:
        full.setattr("tensorboard.summary.writer.record_writer.RecordWriter.write", fill)
        with pytest.raises(GuinoteError, match=rf"cannot write {tmp_path}/events.*No space left"):
            train(None, tmp_path, resume=True)
    assert not capfd.readouterr().err
    assert train(None, tmp_path, resume=True).steps == TINY["steps"]
    assert len(read_curves(tmp_path)) == 8


@pytest.mark.parametrize("sample", ["run-v1", "run-v2", "run-v3"])
def test_the_frozen_checkpoint_opens_exports_and_goes_on(tmp_path, sample):
    run = shutil.copytree(SAMPLES / sample, tmp_path / "run")
    assert Checkpoint.read(run).progress.steps == 768
    out = tmp_path / f"cpu{suffix_for(run)}"
    assert load(export(run, out)).metadata["origin"]["steps"] == 768
    assert train(None, run, resume=True).steps == 2048
    assert load(f"{run}@0.5").metadata["origin"]["steps"] == 1024


def test_the_frozen_run_without_a_model_plays_by_torch_and_so_does_its_kept_actor():
    run, view = SAMPLES / "run-v3-torch", Game(Rules(players=2), 0).view(0)
    last, first = (load(f"{run}{at}").probabilities(view) for at in ("", "@0"))
    assert last.keys() == first.keys() == set(view.legal_actions) and last != first


def test_a_run_keeps_its_actor_at_each_part_of_its_budget(tmp_path):
    train("quick-2p", tmp_path / "whole", settings=TINY | {"log.actors": 4})
    kept = [each.steps for each in Checkpoint.read(tmp_path / "whole").actors]
    assert kept == [0, 512, 1024, 1536, 2048]
    half = interrupted(tmp_path / "half", 4, TINY | {"log.actors": 0}, "quick-2p")
    assert same(load(f"{tmp_path}/whole@0.5").weights, load(half).weights)
    assert not (half / "actors").exists()
