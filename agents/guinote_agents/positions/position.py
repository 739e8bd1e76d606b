"""A position as JSON: its keys, what makes one impossible, and its arrays."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from guinote_agents.positions.encoder import (
    FACE_UP,
    HIDDEN,
    HOUSE_RULES,
    IN_HAND,
    INPUT_SIZES,
    LED,
    PLAYED,
    SHOWN,
    TABLE,
    Inputs,
)
from guinote_env import GuinoteError
from guinote_env.lowlevel import HAND_SIZE, POINTS, SUITS, cante_cards, deck_cards
from guinote_env.support.errors import brief, nearest
from guinote_env.text.names import CARD_NAMES, SUIT_LETTERS, action_number, names_in

_CARD = "([1-9]|1[0-2])[OCEB]"
# JSON has one kind of number, and some languages write 2 as 2.0.
_WHOLE = BeforeValidator(lambda x: int(x) if isinstance(x, float) and x.is_integer() else x)

Card = Annotated[str, Field(pattern=f"^{_CARD}$")]
Action = Annotated[str, Field(pattern=f"^({_CARD}|sing [OCEB]|exchange|declare|ask|pass)$")]
Suit = Literal["O", "C", "E", "B"]
Place = Annotated[int, Field(ge=0, le=3), _WHOLE]
Points = Annotated[int, Field(ge=0, le=330), _WHOLE]
HouseRule = Literal[HOUSE_RULES]  # type: ignore[valid-type]


class Cante(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    place: Place = Field(description="Who sang.")
    suit: Suit | None = Field(None, description="Null for a 20 whose suit I was not told.")
    hidden: bool | None = Field(None, description="True for a 20 whose suit only its singer knows.")

    @property
    def is_hidden(self) -> bool:
        return bool(self.hidden) or self.suit is None


class Position(BaseModel):
    """What a seat knows at its turn. Place 0 is me, 1 plays after me, and 2 is my partner."""

    model_config = ConfigDict(extra="forbid", strict=True)

    players: Annotated[Literal[2, 4], _WHOLE] = Field(description="How many are at the table.")
    deck: Annotated[Literal[36, 40, 48], _WHOLE] = Field(description="How many cards it has.")
    trump: Suit = Field(description="Oros, copas, espadas or bastos.")
    face_up: Card | None = Field(description="The card under the stock, or null once it is drawn.")
    hand: list[Card] = Field(description="My cards.")
    trick: list[Card] = Field(description="The cards of the open trick, in order of play.")
    played: list[Card] = Field(
        description="The cards of this deal's finished tricks, in any order."
    )
    points: list[Points] = Field(
        min_length=2, max_length=2, description="Ours and theirs, with cantes and carried points."
    )
    legal: list[Action] = Field(min_length=1, description="The actions that the app allows now.")
    cantes: list[Cante] | None = Field(None, max_length=SUITS, description="Those of this deal.")
    played_by: list[list[Card]] | None = Field(None, description="By place, the cards it played.")
    shown: list[list[Card]] | None = Field(None, description="By place, the cards it has shown.")
    ruled_out: list[list[Card]] | None = Field(None, description="By place, cards that it lacks.")
    vuelta: bool | None = Field(None, description="Whether this is the second deal.")
    leader: Place | None = Field(None, description="The place that leads, or led, this trick.")
    singers: list[Place] | None = Field(None, description="Who has sung since the last trick.")
    house_rules: list[HouseRule] | None = Field(None, description="The options that are on.")


def position_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema"
    } | Position.model_json_schema()


def read_position(value: object) -> Position:
    """From parsed JSON. An error starts with the key that is at fault."""
    if not isinstance(value, dict):
        raise GuinoteError(f"a position must be a JSON object, not {brief(value)}")
    try:
        position = Position.model_validate(value)
    except ValidationError as error:
        # A misspelt key is also a missing one, and its hint helps more.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise GuinoteError(_worded(fault)) from None
    for check in (_check_places, _check_cards, _check_counts, _check_cantes, _check_holders):
        check(position)
    return position


def inputs_from(position: Position) -> Inputs:
    """A batch of one."""
    row = {name: np.zeros(size, np.int32) for name, size in INPUT_SIZES.items()}
    row["cards"][_numbers(position.hand)] = IN_HAND
    row["cards"][_numbers(_face_up(position))] = FACE_UP
    row["cards"][_numbers(position.played)] = PLAYED
    row["cards"][_numbers(position.trick)] = LED + np.arange(len(position.trick))
    row["legal"][_numbers(position.legal)] = 1
    for place, cards in (*enumerate(position.played_by or []), *enumerate(position.shown or [])):
        row["holders"][_numbers(cards)] = 1 + place
    for place, cards in enumerate(position.ruled_out or []):
        row["ruled_out"][_numbers(cards)] |= 1 << place
    for cante in position.cantes or []:
        marks = row["cantes"].reshape(-1, SUITS + 1)[cante.place]
        if cante.suit is None or (cante.hidden and cante.place):
            marks[SUITS] += 1
        else:
            marks[SUIT_LETTERS.index(cante.suit)] = HIDDEN if cante.hidden else SHOWN
    table = {
        "deck": position.deck,
        "trump": SUIT_LETTERS.index(position.trump),
        "ours": position.points[0],
        "theirs": position.points[1],
        "vuelta": 0 if position.vuelta is None else 1 + position.vuelta,
        "leader": 0 if position.leader is None else 1 + position.leader,
        "singers": sum({1 << place for place in position.singers or []}),
        "house_rules": sum({1 << HOUSE_RULES.index(name) for name in position.house_rules or []}),
    }
    row["table"][:] = [table[name] for name in TABLE]
    return {name: each[None] for name, each in row.items()}


def _worded(fault: Mapping[str, Any]) -> str:
    key, name = fault["loc"][0], fault["loc"][-1]
    where = ".".join(part for part in fault["loc"] if isinstance(part, str))
    if fault["type"] == "extra_forbidden":
        known = (Position if len(fault["loc"]) == 1 else Cante).model_fields
        return f"there is no key {brief(name)}: {nearest(name, known)}"
    if fault["type"] == "missing":
        return f"{where}: this key is required"
    if fault["type"] == "string_pattern_mismatch":
        wanted = 'action, like "1C" or "sing C"' if key == "legal" else 'card, like "12E"'
        return f"{where}: {brief(fault['input'])} is no {wanted}"
    return f"{where}: {fault['msg'][0].lower()}{fault['msg'][1:]} (got {brief(fault['input'])})"


def _need(condition: object, message: str) -> None:
    if not condition:
        raise GuinoteError(message)


def _numbers(actions: list[str]) -> list[int]:
    return list(map(action_number, actions))


def _face_up(position: Position) -> list[str]:
    return [position.face_up] if position.face_up else []


def _check_places(position: Position) -> None:
    players = position.players
    for key in ("played_by", "shown", "ruled_out"):
        lists = getattr(position, key)
        _need(lists is None or len(lists) == players, f"{key}: give {players} lists, one a place")
    named = {"leader": [position.leader or 0], "singers": position.singers or []}
    for key, places in (named | {"cantes": [each.place for each in position.cantes or []]}).items():
        _need(max(places, default=0) < players, f"{key}: the places are 0 to {players - 1}")
    led = players - len(position.trick)
    is_sound = not position.trick or position.leader in (None, led)
    _need(is_sound, f"leader: by the cards in trick, place {led} led")


def _check_cards(position: Position) -> None:
    deck, found = names_in(deck_cards(position.deck)), dict[str, str]()
    lists = {key: getattr(position, key) for key in ("hand", "trick", "played")}
    lists["face_up"] = _face_up(position)
    for key, cards in lists.items():
        for card in cards:
            _need(card not in found, f"{key}: {card} is named twice, also in {found.get(card)}")
            found[card] = key
    lists |= {key: chain(*getattr(position, key) or []) for key in ("shown", "ruled_out")}
    for key, cards in lists.items():
        for card in cards:
            _need(card in deck, f"{key}: the {position.deck}-card deck has no {card}")
    for card in _face_up(position):
        _need(card[-1] == position.trump, f"face_up: {card} is not of the trump's suit")
    for action in position.legal:
        _need(
            action in position.hand or action not in CARD_NAMES, f"legal: {action} is not in hand"
        )


def _check_counts(position: Position) -> None:
    players, played, size = position.players, len(position.played), len(position.hand)
    _need(played % players == 0, f"played: {played} cards are not whole tricks of {players}")
    _need(len(position.trick) < players, f"trick: it holds at most {players - 1} before my card")
    held = min(HAND_SIZE, (position.deck - played) // players)
    may_draw = position.face_up and played and not position.trick
    to_draw = bool(may_draw and size == HAND_SIZE - 1 and not set(position.legal) & {*CARD_NAMES})
    _need(
        size + to_draw == held,
        f"hand: after {played // players} tricks it holds {held} cards, not {size}",
    )
    stock = max(0, position.deck - played + players * (to_draw - HAND_SIZE))
    _need(
        bool(stock) == bool(position.face_up),
        f"face_up: it is null exactly when the stock is empty, and {stock} cards are left to draw",
    )
    worth = POINTS[_numbers(position.played)].sum()
    _need(sum(position.points) >= worth, f"points: the played cards alone are worth {worth}")


def _check_cantes(position: Position) -> None:
    cantes = position.cantes or []
    suits = [each.suit for each in cantes if each.suit]
    _need(len(set(suits)) == len(suits), "cantes: a suit is sung only once in a deal")
    _need(all(each.suit or each.place for each in cantes), "cantes: mine need their suit")
    _need(
        sum(each.is_hidden or each.suit != position.trump for each in cantes) < SUITS
        and not any(each.hidden and each.suit == position.trump for each in cantes),
        "cantes: there are three 20s, and the 40 is never hidden",
    )


def _claims(position: Position) -> Iterator[tuple[str, int, str]]:
    """Each key that says who has held a card, with the place and the card."""
    for key in ("played_by", "shown"):
        for place, cards in enumerate(getattr(position, key) or []):
            yield from ((key, place, card) for card in cards)
    for cante in position.cantes or []:
        if cante.suit and not (cante.hidden and cante.place):
            pair = names_in(cante_cards(SUIT_LETTERS.index(cante.suit)))
            yield from (("cantes", cante.place, card) for card in pair)


def _check_holders(position: Position) -> None:
    players, played, trick = position.players, set(position.played), position.trick
    holders: dict[str, int | None] = dict.fromkeys(_face_up(position))
    holders |= dict.fromkeys(position.hand, 0)
    holders |= {card: players - len(trick) + turn for turn, card in enumerate(trick)}
    for key, place, card in _claims(position):
        _need(key != "played_by" or card in {*played, *trick}, f"{key}: {card} is not in played")
        is_free = place or card in played
        is_his = holders[card] == place if card in holders else is_free
        _need(is_his, f"{key}: place {place} cannot have held {card}, by the other keys")
        holders[card] = place
        his = {each for each in holders if holders[each] == place}
        _need(
            len(his & played) <= len(played) // players and len(his - played) <= len(position.hand),
            f"{key}: place {place} cannot have had so many cards",
        )
    for place, cards in enumerate(position.ruled_out or []):
        for card in sorted(set(cards) - played - set(trick)):
            _need(holders.get(card) != place, f"ruled_out: place {place} holds {card}")
