"""Names and headers come from anybody, and a terminal obeys what it is sent."""

from xml.etree import ElementTree

import pytest

import guinote_train
from guinote_agents import evaluate, ladder, load
from guinote_cli import main
from guinote_env import Game, GuinoteError, Record, Rules
from tests.agents.networks import linear_model, saved, write_run

NAME, SHOWN = "a\x1b[2J\x9b\r", r"a\x1b[2J\x9b\r"


def assert_harmless(text):
    assert SHOWN in text
    assert text.replace("\n", "").isprintable()


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_run(tmp_path / f"{NAME}z")
    return f"{NAME}z"


def test_a_record_and_an_error_show_them():
    assert_harmless(repr(Record(Game(Rules(players=2)), [NAME, "b"])))
    assert_harmless(str(GuinoteError(f"cannot read {NAME}")))


def test_a_models_header_shows_them(tmp_path):
    model = saved(linear_model(architecture=NAME), tmp_path / "a.onnx")
    with pytest.raises(GuinoteError) as refusal:
        guinote_train.train("quick-2p", tmp_path / "run", settings={"start": str(model)})
    assert_harmless(str(refusal.value))


@pytest.mark.parametrize("over_time", [False, True])
def test_results_show_them(run, over_time, tmp_path):
    result = ladder(["random", run], deals=2, over_time=over_time, timed_moves=1)
    result.write_plot("ladder.svg"), result.write_csv("ladder.csv")
    ElementTree.parse("ladder.svg")
    for shown in (result, evaluate(run, "random", deals=1), repr(load(run))):
        assert_harmless(str(shown))
    assert_harmless((tmp_path / "ladder.csv").read_text())


def test_the_command_shows_them(run, monkeypatch, capfd):
    main.app(["eval", run, "random", "--deals=1"], standalone_mode=False)
    assert_harmless(capfd.readouterr().out)

    def fail():
        raise RuntimeError(NAME)

    monkeypatch.setattr(main, "app", fail)
    monkeypatch.setattr("sys.path", [*main.sys.path])
    with pytest.raises(SystemExit):
        main.main()
    assert_harmless(capfd.readouterr().err)
