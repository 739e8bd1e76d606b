"""Between positions and the engine's views."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from guinote_agents.positions.encoder import (
    DECKS,
    FACE_UP,
    FIELDS,
    HIDDEN,
    HOUSE_RULES,
    IN_HAND,
    LED,
    PLAYED,
    SHOWN,
    TABLE,
    Encoder,
    Inputs,
)
from guinote_env import Rules, View, Views
from guinote_env.game.rules import blank_states
from guinote_env.lowlevel import (
    MAX_SEATS,
    NONE,
    SUITS,
    Bytes,
    bit_indices,
    cante_cards,
    states_of,
    views_from,
)
from guinote_env.text.names import SUIT_LETTERS, names_in

_BY_PLACE = "played", "shown", "ruled_out", "hidden_20s"
_PLACES = np.arange(MAX_SEATS)[:, None]
_encoder = cache(Encoder)


def position_of(view: View) -> dict[str, Any]:
    """As JSON, with every optional key."""
    seen = {name: each[0] for name, each in _fields(view.observation()[None]).items()}
    marks = inputs_of(Views([view]))["cantes"].reshape(MAX_SEATS, -1)
    cantes: list[dict[str, Any]] = [
        {"place": place, "suit": SUIT_LETTERS[suit], "hidden": bool(marks[place, suit] == HIDDEN)}
        for place, suit in np.argwhere(marks[:, :SUITS]).tolist()
    ]
    cantes += [{"place": place, "suit": None} for place in _PLACES.repeat(marks[:, SUITS]).tolist()]
    finished = seen["played"] * (1 - seen["trick"])
    by_place = {"played_by": finished, "shown": seen["shown"], "ruled_out": seen["ruled_out"]}
    players = view.rules.players
    return {
        "players": players,
        "deck": view.rules.deck,
        "trump": view.trump,
        "face_up": view.face_up,
        "hand": list(view.hand),
        "trick": list(view.trick),
        "played": names_in(_as_bits(finished.any(axis=0))),
        "points": [view.points[view.seat % 2], view.points[1 - view.seat % 2]],
        "legal": view.legal_actions,
        "cantes": cantes,
        **{key: list(map(names_in, _as_bits(each[:players]))) for key, each in by_place.items()},
        "vuelta": view.vuelta,
        "leader": int(_first(seen["leader"])),
        "singers": np.flatnonzero(seen["singers"]).tolist(),
        "house_rules": [name for name in HOUSE_RULES if getattr(view.rules, name)],
    }


def inputs_of(views: Views) -> Inputs:
    """With every optional key."""
    seen, states = _fields(views.observations()), states_of(views)
    is_played = seen["played"].any(axis=1)
    cards = (IN_HAND * seen["hand"] + FACE_UP * seen["face_up"] + PLAYED * is_played).astype(int)
    rows, turns = np.nonzero(states["trick"] != NONE)
    cards[rows, states["trick"][rows, turns]] = LED + turns

    held = seen["played"] + seen["shown"]
    sotas = [bit_indices(cante_cards(suit))[0] for suit in range(SUITS)]
    cantes = np.dstack(
        [SHOWN * held[:, :, sotas] * seen["sung"][:, None], seen["hidden_20s"].sum(2)]
    )
    cantes[:, 0, :SUITS] += HIDDEN * seen["my_hidden_20s"]
    cantes[:, 0, SUITS] = 0
    table = {
        "deck": states["deck"],
        "trump": states["trump"],
        "ours": _points(seen, "our"),
        "theirs": _points(seen, "their"),
        "vuelta": 1 + states["vuelta"],
        "leader": 1 + _first(seen["leader"]),
        "singers": _as_bits(seen["singers"]),
        "house_rules": _as_bits(seen["rules"]),
    }
    inputs = {
        "cards": cards,
        "legal": views.action_masks(),
        "table": np.column_stack([table[name] for name in TABLE]),
        "holders": (held * (1 + _PLACES)).sum(axis=1) * (1 - seen["trick"]),
        "ruled_out": (seen["ruled_out"] << _PLACES).sum(axis=1),
        "cantes": cantes.reshape(len(views), -1),
    }
    return {name: each.astype(np.int32) for name, each in inputs.items()}


def views_of(inputs: Inputs, players: int) -> Views:
    """Views of seat 0 that give the encoder's observations, which is all that a network reads.

    They have no history, so nothing may search from them.
    """
    floats = {name: each.astype(np.float32) for name, each in inputs.items()}
    seen = _fields(_encoder(players)(floats).astype(np.int8))
    rows = np.arange(len(inputs["cards"]))
    states = blank_states(Rules(players=players), len(rows))
    for name in ("played", "ruled_out", "sung", "singers"):
        states[name] = _as_bits(seen[name])
    for name in ("face_up", "trump", "leader", "best_seat", "phase"):
        states[name] = _first(seen[name])
    for name, is_on in zip(HOUSE_RULES, seen["rules"].T, strict=True):
        states[name] = is_on
    for side, name in enumerate(("our", "their")):
        states["points"][:, side] = _points(seen, name)
        states["cante_points"][:, side] = 20 * seen[f"{name}_cantes"].sum(axis=1)
    states["seat"], states["winner"], states["deck"] = 0, NONE, seen["deck"] @ DECKS
    states["legal"] = _as_bits(inputs["legal"])
    states["stock"], states["vuelta"] = seen["stock"].sum(axis=1), seen["vuelta"][:, 0]
    states["hands"], states["shown"] = _as_bits(seen["shown"]), _as_bits(seen["shown"].any(axis=1))
    states["hands"][:, 0] = _as_bits(seen["hand"])
    states["hidden_suits"][:, 0] = _as_bits(seen["my_hidden_20s"])
    states["hidden_count"] = seen["hidden_20s"].sum(axis=2)
    states["trick"] = _first(inputs["cards"][:, None] == LED + _PLACES)
    states["trick_cards"], states["trick_size"] = _as_bits(seen["trick"]), seen["trick"].sum(axis=1)
    states["best_card"] = _first(seen["trick"] * seen["played"][rows, states["best_seat"]])
    return views_from(states)


def _fields(observations: Bytes) -> dict[str, Any]:
    fields = {name: observations[:, at] for name, at in FIELDS.items()}
    by_place = len(observations), MAX_SEATS, -1
    return fields | {name: fields[name].reshape(by_place) for name in _BY_PLACE}


def _points(seen: Mapping[str, Any], side: str) -> Any:
    return 10 * seen[f"{side}_tens"].sum(axis=1) + seen[f"{side}_units"].sum(axis=1)


def _as_bits(flags: Any) -> Any:
    return flags @ (1 << np.arange(flags.shape[-1]))


def _first(flags: Any) -> Any:
    return np.where(flags.any(axis=-1), flags.argmax(axis=-1), NONE)
