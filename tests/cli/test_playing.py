import gzip
import io
import json
import re
import subprocess

import pytest

from guinote_agents import load
from guinote_cli.main import app
from guinote_cli.terminal.seating import resumed_setup
from guinote_cli.terminal.session import _action_meant
from guinote_env import (
    ACTION_NAMES,
    Game,
    GuinoteError,
    Match,
    Record,
    Rules,
    read_records,
    write_records,
)
from guinote_env.text.names import spoken
from tests.agents.positions.vectors import IMPOSSIBLE, VECTORS
from tests.cli.running import command, guinote
from tests.support import find

# Tried in turn, these get through any match.
ANYTHING = "\n".join([*ACTION_NAMES[:48], "pass", ""]) * 150


@pytest.fixture
def advise(monkeypatch, capfd):
    """In this process, to spare the start of another."""

    def run(*arguments, typed="", is_person=False):
        keyboard = io.TextIOWrapper(io.BytesIO(typed.encode()))
        keyboard.isatty = lambda: is_person
        monkeypatch.setattr("sys.stdin", keyboard)
        app(["advise", "--agent=heuristic", *arguments], standalone_mode=False)
        return capfd.readouterr()

    return run


def test_a_match_is_saved_resumed_finished_and_reviewed(tmp_path):
    rules = Rules(garras=2, cotos=1)
    match = Match(rules, 1)
    while match.to_move != 0:
        match.apply(load("heuristic").act(match.view(match.to_move)))
    card = next(each for each in match.legal_actions() if each in match.view(0).hand)
    typed = f"nonsense\nhint\n{spoken(card)}\nlast\nsave m.jsonl\nquit\n"
    options = "--garras=2", "--cotos=1", "--seed=1", "--hints=policy"
    done = guinote("play", "heuristic", *options, cwd=tmp_path, typed=typed)
    assert (done.returncode, done.stderr) == (0, "")
    assert "is not an action" in done.stdout
    assert "Advice: " in done.stdout
    (saved,) = read_records(tmp_path / "m.jsonl")
    assert next(saved.decisions(0)).action == card
    view = saved.hands[0].view(0)
    unseen = set(ACTION_NAMES[:48]) - {event.card for event in view.history}
    assert not [each for each in unseen if f"({each})" in done.stdout]

    done = guinote("play", "--resume", "m.jsonl", cwd=tmp_path, typed=ANYTHING)
    (whole,) = read_records(tmp_path / "m.jsonl")
    assert f"You {'lose' if whole.winner else 'win'} the match" in done.stdout
    assert whole.hands[0].actions[: len(saved.hands[0].actions)] == saved.hands[0].actions
    assert whole.players == ("human", *["heuristic-v1"] * 3)

    options = "--seat=0", "--worlds=4", "--html=review.html"
    done = guinote("analyze", "m.jsonl", *options, cwd=tmp_path, without=["torch", "pandas"])
    assert "seat 0, human: decisions" in done.stdout
    assert (tmp_path / "review.html").read_text("utf-8").count("<section>") == len(whole.hands)


def test_resuming_leaves_a_one_seat_record_as_it_is(tmp_path):
    record = Record(Game(Rules(players=2), 1).view(0), ["Ana", "random"], {"club": "Teruel"})
    write_records(tmp_path / "m", record)
    guinote("play", "--resume", "m", cwd=tmp_path, typed=record.hands[0].hand[0])
    assert list(read_records(tmp_path / "m")) == [record]
    assert len(list(tmp_path.glob("match-*.jsonl"))) == 1


def test_a_record_cannot_make_play_import_a_module(tmp_path):
    write_records(tmp_path / "m", Record(Match(Rules(players=2)), ["human", "mine:Chatty"]))
    done = guinote("play", "--resume", tmp_path / "m")
    assert (done.returncode, done.stdout) == (1, "")
    assert "is no built-in agent" in done.stderr


def test_advise_asks_what_it_was_not_told():
    typed = "oros\nas de copas 2c 4e 5e 6b 7b\n\nTres de Copas\n"
    done = guinote("advise", "--players=2", "--agent=heuristic", typed=typed)
    assert done.stdout.startswith("Advice: As de copas")


@pytest.mark.parametrize("first", ["mano a mano\r\n", "\N{BOM}2\n"])
def test_advise_asks_for_the_players(first, advise):
    out, err = advise(typed=f"{first}oros\n1c 2c 4e 5e 6b 7b\n1E 2E\n3C\n")
    assert out.startswith("Advice: As de copas")
    assert (err.startswith("Players, 2 or 4"), "Assuming" in err) == (True, False)


def test_advise_says_so_when_it_assumes_four_players(advise):
    by_flags = advise("--trumps=oros", "--hand=1c 2c 4e 5e 6b 7b", "--trick=4C 5C 3C")
    by_script = advise(typed="oros\n1c 2c 4e 5e 6b 7b\n\n4C 5C 3C\n")
    assert by_flags.out == by_script.out != ""
    assert all("Assuming 4 players" in each.err for each in (by_flags, by_script))


def test_advise_asks_a_person_again_after_a_slip(advise):
    out, err = advise(typed="3\n2\noros\n70\n1c 2c 4e 5e 6b 7b\n\n3C\nno\n\n\n\n", is_person=True)
    assert out.startswith("Advice: As de copas")
    assert (err.count("Players"), err.count("Your hand"), "write 7O" in err) == (2, 2, True)


def test_advise_reads_and_answers_spanish(advise):
    said = (
        "--hand “as y dos de copas, sota y rey de espadas, 6 y 7 de bastos” --trumps «pintan oros»"
        " --played “as y tres de espadas” --cantes “yo:veinte en espadas” --players 2"
        " --points “41 malas a 0” --language es"
    )
    written = ["--players=2", "--trumps=O", "--hand=1C 2C 10E 12E 6B 7B", "--played=1E 3E"]
    english = advise(*written, "--cantes=me:E", "--points=41-0").out
    assert advise(*said.split()).out == english.replace("Advice", "Consejo").replace(
        "Chance of winning the hand", "Probabilidad de ganar la mano"
    )
    with pytest.raises(GuinoteError, match="'3O' belongs to no option"):
        advise("--hand", "1O", "3O")
    with pytest.raises(GuinoteError, match="tras 0 bazas llevas 6 cartas, no 1"):
        advise("--trumps=O", "--hand=1C", "--language=es")


def test_advise_drops_no_word_and_no_flag(advise):
    table = "--players=2", "--trumps=5 de oros", "--trick=tres de copas"
    written = advise(*table, "--hand=1O 12C 4C 2E 4B 5B").out
    said = "--hand=as de triunfo, rey de copas", "--hand=4 de copas, 2 de espadas, 4 y 5 de bastos"
    assert advise(*table, *said).out == written
    assert written.startswith("Advice: As de oros")
    with pytest.raises(GuinoteError, match=r"cantes: .*'triunfo'"):
        advise(*table, *said, "--cantes=triunfo")


def test_play_reads_a_trump_named_as_such():
    view = Game(Rules(players=2), 1).view(0)
    assert _action_meant("as de triunfo", view) == f"1{view.trump}"
    assert _action_meant("canto en triunfo", view) == f"sing {view.trump}"


def test_advise_answers_a_record_that_leaves_out_its_partners_last_pass(advise):
    game = find(Rules(), lambda game: game.stock == 8 and game.legal_actions() == ["pass"])
    seat = game.to_move ^ 2
    line = Record(game.view(seat)).to_json()
    game.apply("pass")
    assert json.loads(advise("--json", typed=line).out)["legal"] == game.legal_actions()


@pytest.mark.parametrize("stored", [gzip.compress, lambda plain: plain.decode().encode("utf-16")])
def test_a_match_that_cannot_be_written_back_goes_on_in_a_new_file(stored, tmp_path):
    path, line = tmp_path / "m", Record(Match(Rules(players=2)), ["human", "random-v1"]).to_json()
    for content, file in ((line.encode(), path), (stored(line.encode()), None)):
        path.write_bytes(content)
        assert resumed_setup(path, Rules(), None, None, 0).file == file


def test_play_speaks_the_locales_language(tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "es_ES")
    options = "--players=2", "--garras=1", "--cotos=1", "--seed=1", "--hints=policy"
    done = guinote("play", "heuristic", *options, cwd=tmp_path, typed=f"ÚLTIMA\nlas 40\n{ANYTHING}")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Aún no se ha jugado" in done.stdout
    assert done.stdout.endswith(" la partida.\n")
    assert not re.findall(r"(?i)\b(?:you|the|is|to|played|hand)\b", done.stdout)


def test_advise_passes_the_vectors_of_positions(monkeypatch, capsys):
    lines = "\n".join(json.dumps(each["position"]) for each in (*VECTORS, *IMPOSSIBLE))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
    app(["advise", "--json"], standalone_mode=False)
    answers = map(json.loads, capsys.readouterr().out.splitlines())
    for vector, answer in zip((*VECTORS, *IMPOSSIBLE), answers, strict=True):
        assert answer.get("action") == vector.get("action")
        assert vector.get("refused", "") in answer.get("error", "")


def test_advise_answers_each_line_before_the_next_is_sent():
    view = find(Rules(), lambda game: game.to_move == 3 and game.stock == 8).view(3)
    lines = [Record(view).to_json(), "{", Record(Game().view(1)).to_json()]
    line, answers = command("advise", "--json", "--agent=policy"), []
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as talk:
        for each in lines:
            print(each, file=talk.stdin, flush=True)
            answers.append(json.loads(talk.stdout.readline()))
    assert (answers[0]["action"], answers[0]["legal"]) == (
        load("policy").act(view),
        view.legal_actions,
    )
    assert (answers[1]["line"], "not JSON" in answers[1]["error"]) == (2, True)
    assert "seat 0's turn" in answers[2]["error"]
