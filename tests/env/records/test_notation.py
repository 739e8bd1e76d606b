import random

import pytest

from guinote_env import Game, GuinoteError, Match, Record, Rules, read_records
from guinote_env.game.rules import DECKS
from tests.support import FLAGS, lively_action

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
        if source.to_move is not None:
            source.apply(lively_action(source.legal_actions(), rng))
    names = rng.choice(NAMES)
    notes = rng.choice((None, {"seed": seed, "club": "Peña # 2\u2028", "x": None}))
    return Record(source, names and names[: rules.players], notes), rng


def test_any_record_goes_there_and_back(scale):
    seen = ""
    for seed in range(100 * scale):
        full, rng = any_record(seed)
        for record in (full, full.one_seat(rng.randrange(full.rules.players))):
            text = record.to_text(rng.choice(("en", "es")))
            assert Record.from_text(text) == record, text
            seen += text
    for word in ("pregunta", "canta veinte\n", "declar", "cambi", "paso", "Vuelta\n", "Mano 3"):
        assert word in seen
