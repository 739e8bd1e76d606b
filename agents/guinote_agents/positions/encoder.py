"""From a position's arrays to observation 1. NumPy runs it, and torch traces it into ONNX."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote_env import observation_fields
from guinote_env.lowlevel import (
    ACTIONS,
    ASK,
    CARDS,
    EXCHANGE,
    HAND_SIZE,
    LAST_TRICK_POINTS,
    MAX_SEATS,
    POINTS,
    RANKS,
    SING,
    STRENGTH,
    SUIT_OF,
    SUITS,
    cante_cards,
    deck_cards,
)

Inputs: TypeAlias = dict[str, NDArray[np.int32]]

# What observation 1 shows of the rules, in its order.
DECKS = (36, 40, 48)
HOUSE_RULES = ("auto_declare", "auto_announce", "open_cantes", "many_cantes", "exchange_any")

TABLE = ("deck", "trump", "ours", "theirs", "vuelta", "leader", "singers", "house_rules")
INPUT_SIZES = {
    "cards": CARDS,
    "legal": ACTIONS,
    "table": len(TABLE),
    "holders": CARDS,
    "ruled_out": CARDS,
    "cantes": MAX_SEATS * (SUITS + 1),
}
IN_HAND, FACE_UP, PLAYED, LED = range(1, 5)  # in `cards`, where the trick goes on from `LED`
SHOWN, HIDDEN = 1, 2  # in `cantes`
FIELDS = observation_fields(1)

_DEAL_POINTS = int(POINTS.sum()) + LAST_TRICK_POINTS


class Encoder:
    """Sets are rows of 0 and 1, and nothing branches on a value, so that it can be traced."""

    def __init__(self, players: int, arrays: ModuleType = np) -> None:
        def constant(values: Any) -> Any:
            return arrays.asarray(np.asarray(values, np.float32))

        def sets(masks: list[int]) -> Any:
            return constant(np.array(masks)[:, None] >> np.arange(CARDS) & 1)

        self._players, self._arrays = players, arrays
        self._one, self._numbers = constant([1]), constant(range(CARDS))
        self._places, self._powers = constant([[0], [1], [2], [3]]), constant(2 ** np.arange(5))
        self._decks, self._deck_cards = constant(DECKS), sets(list(map(deck_cards, DECKS)))
        self._suits = constant(np.arange(SUITS)[:, None] == SUIT_OF)
        self._pairs = sets([cante_cards(suit) for suit in range(SUITS)])
        self._points, self._strengths = constant(POINTS), constant(STRENGTH + 1)
        self._my_cantes = constant(SHOWN * np.eye(SUITS, INPUT_SIZES["cantes"]))
        self._earlier = constant(np.triu(np.ones((CARDS, CARDS)), 1))

    def __call__(self, inputs: Mapping[str, Any]) -> Any:
        """`inputs` are float32, and so are the observations."""
        table = {name: inputs["table"][:, at : at + 1] for at, name in enumerate(TABLE)}
        finished = self._flags(inputs["cards"] == PLAYED)
        # The points of cantes, and those carried into a vuelta.
        extra = table["ours"] + table["theirs"] - _total(finished * self._points)
        cantes = inputs["cantes"] + self._evident_cantes(inputs, extra)
        cantes = cantes.reshape(-1, MAX_SEATS, SUITS + 1)
        fields = {
            "deck": self._flags(table["deck"] == self._decks),
            "trump": self._one_hot(table["trump"], SUITS),
            "singers": self._bits(table["singers"], self._powers[:MAX_SEATS]),
            "rules": self._bits(table["house_rules"], self._powers),
            "four_players": 0 * table["deck"] + float(self._players == 4),
            "mover": self._one_hot(0 * table["deck"], MAX_SEATS),
        }
        fields |= self._cards(inputs, cantes, fields["deck"], fields["trump"])
        fields |= self._scores(table, cantes, fields["trump"], extra)
        fields |= self._turn(table, inputs["legal"], inputs["cards"])
        rows = [fields[name].reshape(-1, at.stop - at.start) for name, at in FIELDS.items()]
        return self._arrays.concat(rows, axis=1)

    def _evident_cantes(self, inputs: Mapping[str, Any], extra: Any) -> Any:
        """If none is given: a pair that I may not sing when I have won a trick was sung before."""
        cards, legal, flags = inputs["cards"], inputs["legal"], self._flags
        has_won = flags(self._arrays.amax(cards, axis=1, keepdims=True) == PLAYED)
        leads = has_won * flags(_total(legal[:, :CARDS]) > 0)
        pairs = flags(flags(cards == IN_HAND) @ self._pairs.T == 2) * (1 - legal[:, SING:EXCHANGE])
        is_untold = flags(_total(inputs["cantes"]) == 0) * flags(extra > 0)
        return (pairs * leads * is_untold) @ self._my_cantes

    def _cards(self, inputs: Mapping[str, Any], cantes: Any, deck: Any, trump: Any) -> Any:
        cards, flags = inputs["cards"], self._flags
        hand, face_up, finished, led = (flags(cards == at) for at in range(IN_HAND, LED + 1))
        trick, suit_led = flags(cards >= LED), led @ self._suits.T
        unplayed = deck @ self._deck_cards - finished - trick

        in_trick = trick * (cards - LED + 1 + self._players - _total(trick))
        holders = (in_trick + (1 - trick) * inputs["holders"])[:, None]
        sung = flags(cantes[:, :, :SUITS] == SHOWN) @ self._pairs
        sung = sung + flags(cantes[:, :, :SUITS] == HIDDEN) @ self._pairs * finished[:, None]
        held = flags(holders == self._places + 1) + flags(holders == 0) * sung
        shown, known = held * unplayed[:, None], held * (finished + trick)[:, None]

        strengths = self._strengths + RANKS * (suit_led + 2 * trump) @ self._suits
        best = self._arrays.amax(strengths * trick, axis=1, keepdims=True)
        ruled_out = self._bits(inputs["ruled_out"][:, None], self._powers[:MAX_SEATS, None])
        return {
            "hand": hand,
            "unseen": unplayed * (1 - hand - face_up) * (1 - shown.sum(1)),
            "face_up": face_up,
            "trick": trick,
            "winning": unplayed * flags(strengths > best) * _total(led),
            "played": known + self._shared_out(finished * (1 - known.sum(1))),
            "shown": shown,
            "ruled_out": ruled_out * unplayed[:, None],
            "best_seat": (held * (trick * flags(strengths == best))[:, None]).sum(2),
            "suit_led": suit_led,
        }

    def _shared_out(self, cards: Any) -> Any:
        """Played cards of no known place go round the table, as the network expects even shares."""
        places = cards @ self._earlier % self._players
        return self._flags(places[:, None] == self._places) * cards[:, None]

    def _scores(self, table: Mapping[str, Any], cantes: Any, trump: Any, extra: Any) -> Any:
        shown, hidden = (self._flags(cantes[:, :, :SUITS] == each) for each in (SHOWN, HIDDEN))
        hidden_20s = hidden.sum(2) + cantes[:, :, SUITS]
        twenties = hidden_20s + (shown * (1 + trump[:, None])).sum(2)
        fields = {
            "sung": shown.sum(1),
            "my_hidden_20s": hidden[:, 0],
            "hidden_20s": self._count(hidden_20s[:, :, None], 3),
            # Cantes never add up to a whole deal's points.
            "vuelta": self._given(table["vuelta"], self._flags(extra >= _DEAL_POINTS)),
        }
        for side, name in enumerate(("our", "their")):
            points = table[f"{name}s"]
            fields[f"{name}_tens"] = tens = self._flags(points >= 10 * self._numbers[1:34])
            fields[f"{name}_units"] = self._count(points - 10 * _total(tens), 9)
            fields[f"{name}_cantes"] = self._count(_total(twenties[:, side::2]), 6)
        return fields

    def _turn(self, table: Mapping[str, Any], legal: Any, cards: Any) -> Any:
        players, flags = self._players, self._flags
        in_hand, has_stock, finished = (_total(flags(cards == at)) for at in range(IN_HAND, LED))
        to_draw = has_stock * flags(in_hand < HAND_SIZE)
        stock = has_stock * (table["deck"] - finished + players * (to_draw - HAND_SIZE))

        # The phases are playing, before a draw, announcing and asking. Any draw counts as the last.
        plays, asks = flags(_total(legal[:, :CARDS]) > 0), legal[:, ASK : ASK + 1]
        phase = (1 - plays) * (3 * asks + (1 - asks) * (2 - to_draw))
        in_trick = _total(flags(cards >= LED))
        between = self._given(table["leader"], (1 - plays) * (players - 2))
        leader = flags(in_trick > 0) * (players - in_trick) + flags(in_trick == 0) * between
        return {
            "stock": self._count(stock, 36),
            "arrastre": 1 - has_stock,
            "phase": self._one_hot(phase, 5),
            "leader": self._one_hot(leader, MAX_SEATS),
        }

    def _flags(self, truths: Any) -> Any:
        return truths * self._one

    def _given(self, value_plus_one: Any, default: Any) -> Any:
        return self._arrays.where(value_plus_one > 0, value_plus_one - 1, default)

    def _one_hot(self, number: Any, size: int) -> Any:
        return self._flags(number == self._numbers[:size])

    def _count(self, number: Any, size: int) -> Any:
        return self._flags(number >= self._numbers[1 : size + 1])

    def _bits(self, number: Any, powers: Any) -> Any:
        return self._arrays.floor(number / powers) % 2


def _total(rows: Any) -> Any:
    return rows.sum(1)[:, None]
