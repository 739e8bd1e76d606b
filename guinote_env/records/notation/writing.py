"""From a record to its lines."""

import json
from collections.abc import Iterator
from itertools import takewhile

from guinote_configs.rules import DEFAULTS, HOUSE_RULES
from guinote_env.engine import single
from guinote_env.game.events import Event
from guinote_env.game.hand import Game
from guinote_env.records.contents import Contents
from guinote_env.records.encoding import MAX_LINE_LENGTH
from guinote_env.records.notation.lines import HEADINGS, LANGUAGES, VERSION
from guinote_env.records.notation.tricks import PLACES
from guinote_env.support.errors import GuinoteError
from guinote_env.text.names import SUIT_LETTERS, SUIT_NAMES
from guinote_env.text.speech import read_players

# In each of the languages. A verb is said of oneself, and then of another.
_WORDS = HEADINGS | {
    "myself": ("me", "yo"),
    "I": ("I", "yo"),
    "opponent": ("opponent", "rival"),
    "right": ("right", "derecha"),
    "partner": ("partner", "compañero"),
    "left": ("left", "izquierda"),
    "draw": ("draw", "robo"),
    "pass": ("pass", "paso"),
    "sing": ("sing sings", "canto canta"),
    "exchange": ("exchange exchanges", "cambio cambia"),
    "ask": ("ask asks", "pregunto pregunta"),
    "declare": ("declare declares", "declaro declara"),
    "20": ("20", "veinte"),
    "40": ("40", "las cuarenta"),
    "in": ("in", "en"),
}


def written(record: Contents, language: str) -> str:
    text = "".join(f"{line}\n" for line in _Writer(record, language).lines())
    if len(text) > MAX_LINE_LENGTH:
        raise GuinoteError(
            f"a record has at most {MAX_LINE_LENGTH:,} characters: store its hands singly"
        )
    return text


def _as_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def _is_plain(name: str) -> bool:
    """Whether it reads back the same without quotes."""
    words = name.replace("-", "_").split(" ")
    return all(
        word.replace("_", "a").isalnum() and word.lower() not in ("y", "and") for word in words
    )


class _Writer:
    def __init__(self, record: Contents, language: str) -> None:
        self._record, self._me, self._players = record, record.seat or 0, record.rules.players
        self._words = {key: words[LANGUAGES.index(language)] for key, words in _WORDS.items()}

    def lines(self) -> Iterator[str]:
        record, names = self._record, self._record.players
        yield f"{self._words['version']} {VERSION}"
        if names == tuple(f"seat {seat}" for seat in range(self._players)):
            yield self._line("players", self._players)
        elif all(map(_is_plain, names)) and not read_players(", ".join(names)):
            yield self._line("players", ", ".join(names))
        else:
            yield self._line("players", _as_json(names))
        if self._me:
            yield self._line("seat", self._me)
        changed = [
            name if name in HOUSE_RULES else f"{name} {value}"
            for name, usual in DEFAULTS.items()
            if name != "players" and (value := getattr(record.rules, name)) != usual
        ]
        if changed:
            yield self._line("rules", ", ".join(changed))
        if record.notes:
            yield self._line("notes", _as_json(record.notes))
        for number, game in enumerate(record._games, 1):
            if record.is_match:
                yield f"\n{self._words['hand']} {number}"
            yield from self._hand(game)

    def _line(self, key: str, *values: object) -> str:
        return f"{self._words[key].capitalize()}: {' '.join(map(str, values))}"

    def _place(self, seat: int) -> str:
        return PLACES[self._players][(seat - self._me) % self._players]

    def _hand(self, game: Game) -> Iterator[str]:
        events = self._events(game)
        starts = [at for at, event in enumerate(events) if event.kind == "deal"]
        for vuelta, (start, stop) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
            if vuelta:
                yield self._words["vuelta"]
            yield from self._deal(game, vuelta, events[start:stop])
        if game.winner is not None:
            side = self._me % 2
            yield self._line("points", f"{game.points[side]}-{game.points[1 - side]}")
        if self._record.seat is None and not game.vuelta:
            yield self._line("unplayed", *game.deals[1])

    def _events(self, game: Game) -> list[Event]:
        """In a full record each is as its own seat saw it, and the draws follow from the stock."""
        if self._record.seat is not None:
            return list(game.view(self._me).history)
        histories = [game.view(seat).history for seat in range(self._players)]
        seen = [[each for each in history if each.kind != "draw"] for history in histories]
        return [versions[versions[0].seat] for versions in zip(*seen, strict=True)]

    def _deal(self, game: Game, vuelta: int, events: list[Event]) -> Iterator[str]:
        dealt, *events = events
        yield self._line("face_up", dealt.card)
        first = list(takewhile(lambda event: event.kind == "draw", events))
        if self._record.seat is None:
            order, face_up = game.deals[vuelta], single.stock_of_deal(game._state)[0]
            size = face_up // self._players
            for seat, place in enumerate(PLACES[self._players]):
                yield self._line(place, *order[seat * size :][:size])
            yield self._line("stock", *order[face_up + 1 :])
        else:
            yield self._line("me", *(event.card for event in first))
        if not vuelta:
            place = self._place(dealt.seat)
            yield self._line("leader", self._words["myself" if place == "me" else place])
        yield from self._tricks(events[len(first) :], str(dealt.card)[-1])

    def _tricks(self, events: list[Event], trump: str) -> Iterator[str]:
        tricks: list[tuple[list[str], list[str]]] = []
        for event, after in zip(events, [*events[1:], None], strict=False):
            if event.kind == "play":
                if not tricks or len(tricks[-1][0]) == self._players:
                    tricks.append(([], []))
                tricks[-1][0].append(str(event.card))
            elif event.kind == "draw" and event.seat == self._me:
                tricks[-1][1].append(f"{self._words['draw']} {event.card}")
            elif event.kind not in ("draw", "trick", "pass"):
                suit = after.suit if after and after.kind == "ask" else event.suit
                tricks[-1][1].append(self._deed(event, suit, trump))
        # Where a hand stops, they tell whose turn it is.
        for _ in takewhile(lambda event: event.kind == "pass", reversed(events)):
            tricks[-1][1].append(self._words["pass"])
        for number, (cards, deeds) in enumerate(tricks, 1):
            yield ", ".join([f"{number}. {' '.join(cards)}", *deeds])

    def _deed(self, event: Event, suit: str | None, trump: str) -> str:
        place = self._place(event.seat)
        words = [self._words["I" if place == "me" else place]]
        words.append(self._words[event.kind].split()[place != "me"])
        if event.kind == "sing":
            words.append(self._words["40" if suit == trump else "20"])
            if suit not in (None, trump):
                words += [self._words["in"], SUIT_NAMES[SUIT_LETTERS.index(str(suit))]]
        return " ".join(words)
