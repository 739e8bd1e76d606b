import ast
from string import Formatter

import pytest

from guinote_agents.analysis import reasons, totals, verdicts
from guinote_cli.terminal import questions, screen
from guinote_env import ACTION_NAMES, Game, GuinoteError, Rules
from guinote_env.records.notation.tricks import PLACES
from guinote_env.text.language import speaking, tr, translations
from guinote_env.text.names import action_number, spoken
from guinote_env.text.refusal import REASONS
from tests.support import ROOT

SPANISH = translations("es")


def texts_in_the_code():
    """What `tr` is given, at once or as `message`."""
    for folder in ("guinote_env", "agents", "cli"):
        for source in (each.read_text("utf-8") for each in (ROOT / folder).rglob("*.py")):
            for node in ast.walk(ast.parse(source)) if "language import" in source else ():
                match node:
                    case ast.Call(ast.Name("tr"), [ast.Constant(text)]):
                        yield text
                    case ast.Assign([ast.Name("message")], ast.Constant(text)):
                        yield text


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_text_has_a_translation_with_the_same_fields():
    texts = {*texts_in_the_code(), *REASONS.values(), *ACTION_NAMES[48:], screen.HELP}
    texts |= {*questions.QUESTIONS, *questions.QUESTIONS.values()}
    texts |= {text for each in (*screen._DEEDS.values(), *screen._PLACES.values()) for text in each}
    texts |= {*verdicts.MARKS, *totals.PHASES.values(), *totals.KINDS.values()}
    texts |= {*(each.text for each in reasons.EFFECTS.values()), *PLACES[2], *PLACES[4]}
    assert texts <= set(SPANISH)
    assert all(fields(english) == fields(spanish) for english, spanish in SPANISH.items())


def test_an_action_can_be_typed_as_it_is_shown():
    with speaking("es"):
        for number, name in enumerate(ACTION_NAMES):
            assert action_number(spoken(name)) == action_number(tr(name)) == number


@pytest.mark.parametrize(
    ("variables", "word"),
    [
        ({"LANG": "es_ES.UTF-8"}, "pasar"),
        ({"LANG": "es_ES.UTF-8", "LC_ALL": "C"}, "pass"),
        ({"LANG": "en_GB", "LANGUAGE": "es:en"}, "pasar"),
        ({"LANG": "Spanish_Spain.1252"}, "pasar"),
        ({"LANG": "Estonian_Estonia"}, "pass"),
    ],
)
def test_the_locale_decides_only_when_it_is_asked_to(variables, word, monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    with speaking(None):
        assert tr("pass") == word
    assert tr("pass") == "pass"


def test_a_refusal_is_translated_and_an_unknown_language_is_not_taken():
    with speaking("Español"), pytest.raises(GuinoteError, match="no puedes pasar"):
        Game(Rules(players=2), 1).apply("paso")
    with pytest.raises(GuinoteError, match="en or es, not 'fr'"), speaking("fr"):
        pass
