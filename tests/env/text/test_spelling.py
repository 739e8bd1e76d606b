import pytest

from guinote_env import ACTION_NAMES, GuinoteError, read_cards
from guinote_env.text.names import action_number, spoken


def test_cards_are_read_as_people_write_them():
    text = "1O, 1o; as de oros y Rey de Copas  SOTA espadas, caballo de BASTOS 7-c three of cups"
    assert read_cards(text) == ["1O", "1O", "1O", "12C", "10E", "11B", "7C", "3C"]
    for number, name in enumerate(ACTION_NAMES):
        assert action_number(spoken(name)) == action_number(spoken(name).upper()) == number


def test_cards_may_share_a_suit_that_is_spelt_out():
    text = "“Tengo as y dos de copas, sota y rey de espadas, 6 y 7 de bastos.”"
    assert read_cards(text) == ["1C", "2C", "10E", "12E", "6B", "7B"]


def test_a_trump_named_as_such_has_the_trump_suit():
    assert read_cards("as y tres de triunfo, rey de copas", "O") == ["1O", "3O", "12C"]
    assert read_cards("my ace of trumps and the king of cups", "bastos") == ["1B", "12C"]
    with pytest.raises(GuinoteError, match="trump is a suit"):
        read_cards("1O", "hearts")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("70", "letter O"),
        ("10 3C", "write 1O"),
        ("6 7B", "not a card"),
        ("1O oros", "not a card"),
        ("13O", "not a card"),
        ("rey", "not a card"),
        ("as de triunfo, rey de copas", "'as triunfo' is not a card"),
        ("as es, rey de copas", "'as es' is not a card"),
        ("as de, rey de copas", "'as de' is not a card"),
        ("as de copas y un triunfo", "'triunfo' is not a card"),
        ("as de copas y la", "'la' is not a card"),
        ("tres de copas, tiro el as de copas", "'tiro' is not a card"),
        ("1O " * 999, "2,000"),
    ],
    ids=lambda text: text[:9],
)
def test_what_is_no_card_is_refused(text, words):
    with pytest.raises(GuinoteError, match=words):
        read_cards(text)
