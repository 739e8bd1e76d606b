import io
import random
import re

import pytest

from guinote_env import Game, GuinoteError, Match, Record, Rules, read_records
from guinote_env.game.rules import DECKS
from guinote_env.records.storage import read_stream
from guinote_env.text.language import speaking
from tests.support import FLAGS, ROOT, SAMPLES, game_with, lively_action, play

EXAMPLE = re.search(r"```text\n(.*?)```", (ROOT / "docs/notation.md").read_text("utf-8"), re.S)[1]
FOUR = "Jugadores: Ana, Luis, Eva, José Mari\nPinta 1O\nLlevo 1E 10C 12C 2B 4B 5B\n"

NAMES = [
    None,
    ["Ana", "José Luis", "policy-v2", "Eva"],
    ["Rey", "rival", "1", "o"],
    ["2", "2", "2", "2"],
    ["cpu.onnx#3fa91c", 'a, "b" y c', " \n\x1b\ud800", ""],
]


def any_record(seed):
    rng = random.Random(seed)
    options = {name: rng.random() < 0.25 for name in FLAGS}
    rules = Rules(players=rng.choice((2, 4)), deck=rng.choice(DECKS), **options)
    source = Game(rules, seed, leader=rng.randrange(rules.players))
    if seed % 10 == 0:
        source = Match(Rules(players=rules.players, garras=2, cotos=1, **options), seed)
    for _ in range(rng.choice((rng.randrange(70), rng.randrange(200), 1000))):
        if legal := source.legal_actions():
            is_late = not source.view(0).stock  # when a cante is hidden
            calls = [each for each in legal if each == "ask" or (is_late and "sing" in each)]
            source.apply(calls[0] if calls and rng.random() < 0.7 else lively_action(legal, rng))
    names = rng.choice(NAMES)
    notes = rng.choice((None, {"seed": seed, "club": "Peña # 2\u2028", "x": None}))
    return Record(source, names and names[: rules.players], notes), rng


def test_any_record_goes_there_and_back(scale):
    seen = ""
    for seed in range(80 * scale):
        full, rng = any_record(seed)
        for record in (full, full.one_seat(rng.randrange(full.rules.players))):
            text = record.to_text(rng.choice(("en", "es")))
            assert Record.from_text(text) == record, text
            seen += text
    rare = ("pregunt| ask", r"(veinte|sings 20)\n", "declar", "cambi", r"(paso|pass)\n", "Vuelta\n")
    assert [each for each in (*rare, "(Mano|Hand) 2") if not re.search(each, seen)] == []


def test_the_frozen_sample_reads_as_its_json():
    written = list(read_records(SAMPLES / "notation-v1.txt"))
    assert written == list(read_records(SAMPLES / "notation-v1.jsonl"))
    assert len(written) == 4


def test_the_example_is_the_hand_that_was_played():
    record = Record.from_text(EXAMPLE)
    (view,) = record.hands
    assert (record.players, record.seat, view.leader) == (("Ana", "Luis"), 0, 1)
    assert (view.points, view.winner) == ((121, 89), 0)
    calls = [
        (each.seat, each.suit or each.card)
        for each in view.history
        if each.kind in ("sing", "exchange")
    ]
    assert calls == [(1, "B"), (0, "C"), (0, "3E"), (1, "E")]


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda text: "\ufeff# El jueves\r\n\r\n" + text.replace("\n", "  # sí\r\n\r\n"),
        lambda text: re.sub(r"(?m)^\d+\. ", "", text),
        lambda text: re.sub(r"(?m)^(\d+)\. (\w+)", r"Baza \1: \2,", text),
        lambda text: re.sub(r", robo (\w+)", r" (+\1)", text),
        lambda text: text.replace(", Luis canta", "\nel rival ha cantado"),
        lambda text: text.replace("15.", "Arrastre\n15.").replace("Ana, Luis", "Ana y Luis"),
        lambda text: text.replace("6O 1O", "seis y as de oros").replace("2E,", "el 2 de triunfo,"),
        lambda text: text.replace(
            "robo 11O, cambio el siete", "cambié el 7 por el tres y robé 11O"
        ),
        lambda text: text.replace("Mis cartas:", "Sale Luis\nMano:").replace(":", "\xa0:\t"),
        lambda text: text.replace("canto veinte en copas", "20").replace(
            "121-89", "ellos 89, yo 121"
        ),
    ],
)
def test_it_is_read_as_people_type_it(change):
    assert Record.from_text(change(EXAMPLE)).hands == Record.from_text(EXAMPLE).hands


def test_partners_announce_in_any_order_and_need_no_name_if_the_cards_tell():
    game = game_with(["1E 10C 12C 2B 4B 5B", "2E", "4E 7O", "5E"], "1O", "6B")
    play(game, "1E, 2E, 4E, 5E, exchange, pass, sing C")
    for said in ("canto copas, Eva cambia", "mi compañero cambia y yo 20", "20 en copas, cambia"):
        text = f"{FOUR}1E 2E 4E 5E, robo 6B, {said}"
        assert Record.from_text(text).hands == [game.view(0)]
    alone = Record.from_text(f"{FOUR}1E 2E 4E 5E, robo 6B, cambia")
    assert alone.hands[0].history[-1][:2] == ("exchange", 2)
    with pytest.raises(GuinoteError, match="line 4: say who it was"):
        Record.from_text(f"{FOUR}2B 1B 6B 7B, robo 2O, rival canta las 40")


@pytest.mark.parametrize(
    ("right", "wrong", "error"),
    [
        ("5. 5B", "5. 6O", r"línea 8: 6O \(rival\): 6O ya se ha jugado"),
        ("5B 5C", "5C 5B", r"línea 8: 5C \(rival\): 5C la llevas tú.*salir: rival"),
        ("5B 5C", "5B 4C", r"línea 8: 4C \(yo\): no llevas 4C"),
        ("5. 5B", "5. 3E", "línea 8: .*3E es la que pinta"),
        ("5. 5B", "5. 8B", "línea 8: la baraja de 40 cartas no lleva 8B"),
        ("5. 5B", "5. 20", "línea 8: a 20 le falta el palo"),
        ("5B 5C", "5B", "línea 8: una baza tiene 2 cartas, no 1: 5B"),
        ("15. 1E 6E", "15. 1E", "línea 18: una baza tiene 2 cartas, no 1: 1E"),
        ("5. 5B 5C, robo 7E\n", "", "línea 8: aquí va la baza 5, no la 6"),
        (", robo 7E", "", "línea 8: di qué carta robaste"),
        ("robo 7E", "robo 12B", r"línea 8: no puedes robarla: 12B la lleva otro \(rival\)"),
        ("robo 7E", "robo 7E vaya", "línea 8: no se entiende 'vaya'"),
        ("1E 6E", "1E 6E, robo 1B", "línea 18: tras esta baza no robas 1B"),
        ("canto veinte", "Luis canta veinte", r"línea 6: solo canta.*\(la gana: yo\)"),
        ("en copas", "en oros", "línea 6: cantar oros .*10O ya se ha jugado"),
        ("el siete", "por el as", "línea 9: con el cambio se coge 3E, no 1E"),
        ("12E 4E", "12E 11C", "línea 21: .*11C ya se ha jugado"),
        ("1E 6E", "1E 1C", r"línea 18: 1C \(rival\): tienes que asistir"),
        (", Luis canta veinte en bastos", "", "línea 24: con esas bazas y cantes vais 121-69"),
        (", canto veinte en copas", ", declaro", "línea 6: .*solo se declara en la vuelta"),
        ("Tantos: 121-89", "1C 2C", "línea 24: la mano se acaba antes"),
        ("Tantos: 121-89", "Vuelta\nPinta 1O\nLlevo 1C 2C 3C 4C 5C 6C", "línea 24: no hay vuelta"),
        ("Pinta: 3E\n", "", "línea 3: falta la carta que pinta"),
        ("4E 3B", "4E 3E", "línea 3: 3E sale dos veces"),
        ("4E 3B", "4E", "línea 3: el número de cartas aquí tiene que ser 6, no 5"),
        ("Ana, Luis", "Ana", "línea 1: pon 2 o 4"),
        ("Jugadores", "Guiñote 2\nJugadores", "línea 1: es de la versión 2"),
        ("Jugadores", "El jueves\nJugadores", "línea 1: no es JSON ni .* pon #"),
        ("Pinta", "Reglas: deck 41\nPinta", "línea 2: no se puede jugar con esas reglas"),
        ("Pinta", "Reglas: open_cantes 0\nPinta", "línea 2: 'open_cantes 0' no es una regla"),
        ("Pinta", "Notas: " + "[" * 5000 + "\nPinta", "línea 2: las notas son"),
        ("robo 7E", "robo 7E" + " ," * 1000, "línea 8: una línea tiene como mucho"),
    ],
    ids=lambda text: text[:20],
)
def test_an_error_names_the_line_and_the_card(right, wrong, error):
    with speaking("es"), pytest.raises(GuinoteError, match=error):
        Record.from_text(EXAMPLE.replace(right, wrong, 1))


def test_a_first_deal_that_nobody_wins_asks_for_the_vuelta():
    text = re.sub(r", (Luis canta las|canto).*|Tantos.*", "", EXAMPLE)
    assert Record.from_text(text).winner == 0  # 101 exactly
    record = next(each for each, _ in map(any_record, range(1, 10)) if each.hands[0].vuelta)
    with pytest.raises(GuinoteError, match="add the line `Vuelta`"):
        Record.from_text(record.one_seat(0).to_text().partition("Vuelta")[0])


def test_any_slip_is_read_or_refused_with_its_line(scale):
    for seed in range(1, 30 * scale):
        full, rng = any_record(seed)
        parts = re.split("([ \n])", rng.choice((full, full.one_seat(0))).to_text())
        for _ in range(5):
            slipped = parts.copy()
            slipped[rng.randrange(len(parts))] = rng.choice(("", "\n", rng.choice(parts)))
            for number, found in read_stream(io.BytesIO("".join(slipped).encode())):
                assert isinstance(found, Record | GuinoteError)
                assert 1 <= number <= "".join(slipped).count("\n") + 1


def test_a_file_mixes_both_forms_and_goes_on_after_a_bad_hand(tmp_path):
    record, faults = Record.from_text(EXAMPLE), []
    bad = EXAMPLE.replace("robo 7C", "robo 1O")
    text = f"{EXAMPLE}{bad}{record.to_json()}\n{EXAMPLE}Fin\n{record.to_text()}"
    (tmp_path / "manos.txt").write_text(text, "utf-16")
    assert list(read_records(tmp_path / "manos.txt", faults.append)) == [record] * 4
    assert ["line 28: you cannot draw it" in str(each) for each in faults] == [True]
