"""From the lines of one written record to the record."""

import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from guinote_configs.rules import HOUSE_RULES
from guinote_env.engine import single
from guinote_env.engine.state import NONE
from guinote_env.game.hand import Game
from guinote_env.game.match import match_of
from guinote_env.game.rules import OPTIONS, PLAYERS, Rules, blank_states
from guinote_env.records.contents import MAX_NAME_LENGTH, Contents
from guinote_env.records.notation.lines import (
    OF_RECORD,
    VERSION,
    BadLine,
    Line,
    blaming_line,
    place_of,
)
from guinote_env.records.notation.replaying import HandReplay, needs_vuelta
from guinote_env.records.notation.tricks import (
    PLACES,
    Wording,
    count_cards,
    places_by_name,
    read_tricks,
)
from guinote_env.support.errors import GuinoteError, brief
from guinote_env.text.language import tr
from guinote_env.text.names import CARD_NAMES, action_number
from guinote_env.text.speech import PLACE_WORDS, read_players, read_score
from guinote_env.text.spelling import MAX_TEXT, QUOTE_MARKS, plain

_BETWEEN_NAMES = re.compile(r"[,;]|\s(?:y|and)\s", re.IGNORECASE)
_OTHERS = {*PLACES[2], *PLACES[4], "stock"} - {"me"}


@dataclass
class _Deal:
    line: int  # its first
    heads: dict[str, Line] = field(default_factory=dict)
    plays: list[Line] = field(default_factory=list)


def read_written(lines: Sequence[Line]) -> Contents:
    """Raises `BadLine`."""
    first = lines[0]
    if first.key == "version":
        with blaming_line(first.number):
            _check_version(first.text)
    heads, hands = _sections(lines)
    opening = hands[0][0]
    players, names = _players(heads.get("players"), opening)
    rules, me = Rules(players=players), 0
    if line := heads.get("rules"):
        with blaming_line(line.number):
            rules = _rules(line.text, players)
    if line := heads.get("seat"):
        if line.text not in map(str, range(players)):
            raise BadLine(tr("a seat is from 0 to {last}", last=players - 1), line.number)
        me = int(line.text)
    wording = Wording(players, rules.deck, places_by_name(names, me) if names else {})
    is_full = not _OTHERS.isdisjoint(opening.heads)
    games = [_HandReader(rules, wording, me, is_full).read(hand) for hand in hands]
    if is_match := any(each.key == "hand" for each in lines):
        _check_match(games, hands)
    line = heads.get("notes", Line(first.number, "notes", "{}"))
    try:
        return Contents(games, is_match, None if is_full else me, names, _json(line.text))
    except GuinoteError:
        message = "notes are a JSON object of texts and numbers: put # before a comment"
        raise BadLine(tr(message), line.number) from None


def _check_version(text: str) -> None:
    if not (found := re.fullmatch(r"v?([1-9]\d{0,5})\.?|", text, re.IGNORECASE)):
        raise GuinoteError(tr("only a version follows Guiñote: put # before a comment"))
    if int(found[1] or VERSION) > VERSION:
        message = "it has version {version}, and this release reads up to {known}: upgrade guinote"
        raise GuinoteError(tr(message, version=found[1], known=VERSION))


def _sections(lines: Sequence[Line]) -> tuple[dict[str, Line], list[list[_Deal]]]:
    """The record's own headings, and the deals of each hand."""
    heads: dict[str, Line] = {}
    hands = [[_Deal(lines[0].number)]]
    for line in lines:
        deal = hands[-1][-1]
        line = line if deal.plays else place_of(line)
        if line.key == "hand":
            if not (deal.heads or deal.plays or len(hands) > 1):
                hands.clear()
            hands.append([_Deal(line.number)])
        elif line.key == "vuelta" and len(hands[-1]) == 1:
            hands[-1].append(_Deal(line.number))
            if line.text:
                raise BadLine(tr("write the vuelta's face-up card on the next line"), line.number)
        elif not line.key:
            deal.plays.append(line)
        elif line.key == "vuelta" or line.key in heads or line.key in deal.heads:
            raise BadLine(tr("an earlier line says that already: keep one"), line.number)
        else:
            (heads if line.key in OF_RECORD else deal.heads)[line.key] = line
    return heads, hands


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return ()


def _players(line: Line | None, deal: _Deal) -> tuple[int, list[str] | None]:
    if line is None:
        count = count_cards(deal.plays[0]) if deal.plays else 0
        # Two cards alone may be half of a trick of four.
        if count == 4 or (count == 2 and (len(deal.plays) > 1 or "opponent" in deal.heads)):
            return count, None
        raise BadLine(tr("say how many play, like `Players: 2`"), deal.line)
    if line.text.startswith("["):
        names = _json(line.text)
    else:
        text = re.split(r"\s#", line.text[: 5 * MAX_NAME_LENGTH])[0].removesuffix(".")
        if players := read_players(text):
            return players, None
        names = [name.strip().strip(QUOTE_MARKS) for name in _BETWEEN_NAMES.split(text)]
    are_names = all(isinstance(name, str) and len(name) <= MAX_NAME_LENGTH for name in names)
    if len(names) not in PLAYERS or not are_names:
        message = "give 2 or 4, or so many names in order of play, like `Players: Ana, Luis`"
        raise BadLine(tr(message), line.number)
    return len(names), names


def _rules(text: str, players: int) -> Rules:
    said = re.findall(r"([^\s,;=:.]+)[\s=:]*(\d{1,4}\b)?", plain(text[:MAX_TEXT]))
    options: dict[str, Any] = {}
    for word, number in said:
        name = "deck" if word == "baraja" else word.replace("-", "_")
        if (
            name not in OPTIONS
            or name in (*options, "players")
            or (name in HOUSE_RULES) == bool(number)
        ):
            message = "{text} is no rule, or is repeated: write like `Rules: deck 48, open_cantes`"
            raise GuinoteError(tr(message, text=brief(f"{word} {number}".strip())))
        options[name] = int(number) if number else True
    try:
        return Rules(players=players, **options)
    except GuinoteError as error:
        raise GuinoteError(tr("there are no such rules ({cause})", cause=error)) from None


def _check_match(games: list[Game], hands: list[list[_Deal]]) -> None:
    def is_broken(last: int) -> bool:
        try:
            match_of(games[: last + 1], 0)
        except GuinoteError:
            return True
        return False

    if is_broken(len(games)):
        message = (
            "this hand cannot follow the one before: that is unfinished, it ends the match,"
            " or another player leads after it"
        )
        raise BadLine(
            tr(message), hands[bisect_left(range(len(games)), True, key=is_broken)][0].line
        )


@dataclass
class _HandReader:
    rules: Rules
    wording: Wording
    me: int
    is_full: bool

    def read(self, deals: list[_Deal]) -> Game:
        orders = [self._order(deal) for deal in deals]
        trumps = [CARD_NAMES[order[self._face_up_at]][-1] for order in orders]
        if self.is_full and len(deals) == 1 and (line := deals[0].heads.get("unplayed")):
            orders.append(self._cards(line, self.rules.deck, []))
        leader = self._leader(deals[0])
        leader = self._leader_by_cards(deals[0], orders[0], trumps[0]) if leader is None else leader
        replay = HandReplay(self.rules, self.wording, self.me, orders, leader)
        state, last = replay.state, deals[0].line
        for vuelta, (deal, trump) in enumerate(zip(deals, trumps, strict=True)):
            if state["vuelta"] != vuelta:
                message = "there is no vuelta: the first deal is unfinished, or a side has won it"
                raise BadLine(tr(message), deal.line)
            if self._leader(deal) not in (None, state["leader"]):
                message = "the player after the last trick's winner leads the vuelta ({who})"
                who = replay.who(state["leader"])
                raise BadLine(tr(message, who=who), deal.heads["leader"].number)
            for trick in read_tricks(deal.plays, self.wording, trump):
                with blaming_line(last := trick.line):
                    replay.play(trick, vuelta)
            if line := deal.heads.get("points"):
                self._check_points(line, state["points"].tolist())
        with blaming_line(last):
            if state["vuelta"] == len(deals):
                raise needs_vuelta()
            return replay.game()

    @property
    def _face_up_at(self) -> int:
        return single.stock_of_deal(blank_states(self.rules))[0]

    def _order(self, deal: _Deal) -> list[int]:
        """The deck as it was dealt, with NONE for a card that is not written."""
        players, face_up = self.rules.players, self._face_up_at
        size, order = face_up // players, [NONE] * self.rules.deck
        parts = {"face_up": (face_up, 1)}
        for step, place in enumerate(PLACES[players] if self.is_full else ["me"]):
            parts[place] = ((self.me + step) % players * size, size)
        if self.is_full:
            parts["stock"] = (face_up + 1, len(order) - face_up - 1)
        message = "give only your own cards, or else those of every player and the stock"
        for key in _OTHERS.intersection(deal.heads).difference(parts):
            raise BadLine(tr(message), deal.heads[key].number)
        for key, (start, count) in parts.items():
            if key not in deal.heads:
                raise BadLine(
                    _missing(key) or tr(message), deal.plays[0].number if deal.plays else deal.line
                )
            trump = None if key == "face_up" else CARD_NAMES[order[face_up]][-1]
            order[start : start + count] = self._cards(deal.heads[key], count, order, trump)
        return order

    def _cards(
        self, line: Line, count: int, dealt: list[int], trump: str | None = None
    ) -> list[int]:
        with blaming_line(line.number):
            names = self.wording.cards(self.wording.words(line.text), trump)
            cards = list(map(action_number, names))
            for at, card in enumerate(cards):
                if card in dealt or card in cards[:at]:
                    message = "the {card} is named twice, but the deck has only one"
                    raise GuinoteError(tr(message, card=names[at]))
            if len(cards) != count:
                message = "the number of cards here must be {count}, not {found}"
                raise GuinoteError(tr(message, count=count, found=len(cards)))
        return cards

    def _leader(self, deal: _Deal) -> int | None:
        if (line := deal.heads.get("leader")) is None:
            return None
        with blaming_line(line.number):
            places = [PLACE_WORDS.get(word) for word in self.wording.words(line.text) or ["me"]]
            steps = self.wording.steps(str(places[-1])) if all(places) else []
            if len(steps) != 1:
                choices = tr(", ".join(PLACES[self.rules.players]))
                message = "say who leads ({choices}), not {text}"
                raise GuinoteError(tr(message, choices=choices, text=brief(line.text)))
        return (self.me + steps[0]) % self.rules.players

    def _leader_by_cards(self, deal: _Deal, order: list[int], trump: str) -> int:
        """From the place of one's own card in the first trick, or else it is one's turn."""
        size = self._face_up_at // self.rules.players
        mine = order[self.me * size :][:size]
        trick = next(read_tricks(deal.plays[:1], self.wording, trump), None)
        cards = list(map(action_number, trick.cards)) if trick else []
        before = next((at for at, card in enumerate(cards) if card in mine), len(cards))
        return (self.me - before) % self.rules.players

    def _check_points(self, line: Line, points: list[int]) -> None:
        ours, theirs = points[self.me % 2], points[1 - self.me % 2]
        with blaming_line(line.number):
            if read_score(line.text[:MAX_TEXT]) != (ours, theirs):
                message = "the tricks and cantes above make {ours}-{theirs}: check the cantes"
                raise GuinoteError(tr(message, ours=ours, theirs=theirs))


def _missing(key: str) -> str:
    if key == "face_up":
        return tr("the face-up card is missing: before the tricks write like `Face up: 5O`")
    if key == "me":
        return tr("your cards are missing: before the tricks write like `My cards: 1C 2C 4E…`")
    return ""
