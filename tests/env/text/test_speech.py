import pytest

from guinote_env import GuinoteError
from guinote_env.text.speech import (
    read_cantes,
    read_exchange,
    read_own_cante,
    read_players,
    read_score,
    read_trumps,
    says_nothing,
)


def cantes(text):
    return read_cantes(text, trump="O")


def exchange(text):
    return read_exchange(text, trump="O", deck=40)


def own_cante(text):
    return read_own_cante(text, trump="O")


@pytest.mark.parametrize(
    ("read", "text", "meaning"),
    [
        (read_trumps, "pintan oros", "O"),
        (read_trumps, "“Pinta el cinco de copas”", "5C"),
        (read_trumps, "triunfo: espadas", "E"),
        (read_trumps, "el triunfo es bastos", "B"),
        (read_trumps, "cups are trumps", "C"),
        (cantes, "yo he cantado en triunfo", ["me:O"]),
        (cantes, "partner 20 in cups, my 40 in trumps", ["partner:C", "me:O"]),
        (cantes, "el rival de mi izquierda ha cantado las 40", ["left:O"]),
        (exchange, "yo el siete de triunfo por el as de triunfo", "me:1O"),
        (exchange, "partner exchanged the ace for the 7", "partner:1O"),
        (own_cante, "canto en triunfo", (None, "O")),
        (says_nothing, "no tengo", True),
        (says_nothing, " - ", True),
        (says_nothing, "triunfo", False),
        (says_nothing, "una", False),
        (read_players, "mano a mano", 2),
        (read_players, "Somos cuatro", 4),
        (read_players, "2 o 4", None),
        (read_players, "2 de oros", None),
        (cantes, "yo:veinte en copas", ["me:C"]),
        (cantes, "companero:copas", ["partner:C"]),
        (cantes, "me:copas,left:40;partner:20", ["me:C", "left:O", "partner:20"]),
        (cantes, "Mi compañera cantó las cuarenta y veinte en bastos", ["partner:O", "partner:B"]),
        (
            cantes,
            "el rival de la derecha, veinte; yo copas y espadas",
            ["right:20", "me:C", "me:E"],
        ),
        (exchange, "partner:1O", "partner:1O"),
        (exchange, "yo", "me:"),
        (exchange, "yo cambié el siete por el as", "me:1O"),
        (exchange, "«compañero: rey de oros»", "partner:12O"),
        (own_cante, "¡Las cuarenta!", ("40", None)),
        (own_cante, "canto veinte en copas", ("20", "C")),
        (own_cante, "sing", (None, None)),
        (own_cante, "copas", None),
        (own_cante, "2 de copas", None),
        (read_score, "12 buenas a 30 malas", (62, 30)),
        (read_score, "1 BUENA a 0", (51, 0)),
        (read_score, "“45\N{EN DASH}30”", (45, 30)),
        (read_score, " 45  30 ", (45, 30)),
        (read_score, "45 to 30", (45, 30)),
        (read_score, "ellos 50 malas, nosotros 3 buenas", (53, 50)),
    ],
)
def test_what_players_say_is_understood(read, text, meaning):
    assert read(text) == meaning


@pytest.mark.parametrize(
    ("read", "text", "words"),
    [
        (read_trumps, "as y dos de oros", "the face-up card or its suit"),
        (cantes, "yo: las cuarenta en copas", "trumps are oros, so there is no 40 in copas"),
        (cantes, "yo: veinte en oros", "no 20 in oros"),
        (cantes, "veinte en copas", "start with who"),
        (cantes, "yo las 40, veinte en copas mi compañero", "a cante is like"),
        (cantes, "left: copas 20", "a cante is like"),
        (exchange, "yo el as, rival el tres", "only one exchange"),
        (read_trumps, "as de triunfo", "'as' is not a card"),
        (cantes, "me 20 in trumps", "no 20 in oros"),
        (cantes, "me 20 in cups, he 40", "not 'he'"),
        (cantes, "compañero veinte en copas, él las cuarenta", "not 'él'"),
        (cantes, "compañero veinte en copas, tengo las cuarenta", "not 'tengo'"),
        (cantes, "compañero veinte en copas, canto las cuarenta", "not 'canto'"),
        (exchange, "yo no cambié por el as", "'no' is not a card"),
        (exchange, "yo cambié el rey por el as", "gives the 7 de oros for one card"),
        (read_score, "45-30" + " " * 2000 + "buenas", "after both numbers"),
        (read_score, "12 a 30 buenas", "after both numbers"),
        (read_score, "60 malas a 3 malas", "up to 50"),
        (read_score, "4530", "two numbers"),
        (read_score, "-5 30", "two numbers"),
        (read_score, "ellos 4, ellos 5", "two numbers"),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else None,
)
def test_what_is_unclear_is_refused_with_the_reason(read, text, words):
    with pytest.raises(GuinoteError, match=words):
        read(text)
