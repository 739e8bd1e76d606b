"""Test vectors, against which an app in another language can check its encoder."""

import json
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from guinote_agents.kernels.inference import WINNING, sigmoid
from guinote_agents.policy.agent import Policy
from guinote_agents.policy.style import EXCLUDED
from guinote_agents.positions.encoder import FIELDS
from guinote_agents.positions.position import Position, inputs_from, read_position
from guinote_agents.positions.views import position_of, views_of
from guinote_env import Game, Rules, View, Views
from guinote_env.lowlevel import CARDS, OBSERVATION_SIZE, SING, bit_indices, sound_actions, state_of
from guinote_env.text.names import ACTION_NAMES

FORMAT = {"format": "guinote-vectors", "format_version": 1}
_HANDS_FOR_EACH_DECK = 300
_EXAMPLES = 2  # of each value of the observation, and of each legal action


def vectors_text(agent: Policy, takes_position: bool) -> str:
    """JSON Lines: a header, then positions that between them set each value that play reaches."""
    views = _views(agent.metadata["players"], agent.metadata["decks"])
    if takes_position:
        header = FORMAT | {"format_version": 2, "inputs": "position"}
        chosen = map(position_of, _covering(views, _kinds_of_fact, 1))
        lines = [_position_vector(agent, each) for full in chosen for each in (full, _bare(full))]
    else:
        header = FORMAT | {"observation_version": agent.metadata["observation_version"]}
        lines = [_vector(agent, view) for view in _covering(views, _values, _EXAMPLES)]
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in (header, *lines))


def is_vectors_file(path: Path) -> bool:
    start = f'{{"format":"{FORMAT["format"]}",'.encode()
    with path.open("rb") as file:
        return file.read(len(start)) == start


def _views(players: int, decks: list[int]) -> Iterator[View]:
    chance = random.Random(0)
    flags = [name for name, value in asdict(Rules()).items() if value is False]
    for seed in range(_HANDS_FOR_EACH_DECK):
        for deck in decks:
            options = {flag: chance.random() < 0.1 for flag in flags}
            game = Game(Rules(players=players, deck=deck, **options), seed, leader=seed % players)
            while game.to_move is not None:
                view = game.view(game.to_move)
                yield view
                # Cantes come up more often if Sotas and Reyes are kept.
                spare = [each for each in view.legal_actions if each[:2] not in ("10", "12", "de")]
                game.apply(chance.choice(spare or view.legal_actions))


def _covering(
    views: Iterator[View], values_of: Callable[[View], Any], times: int
) -> Iterator[View]:
    seen: Any = 0
    for view in views:
        values = values_of(view).astype(int)
        if (values * (seen < times)).any():
            seen += values
            yield view


def _values(view: View) -> Any:
    return np.append(view.observation(), view.action_mask())


def _kinds_of_fact(view: View) -> Any:
    """The model places the cards and counts the points, so one card or count stands for all."""
    values = _values(view)
    by_place = values[FIELDS["played"].start : FIELDS["ruled_out"].stop].reshape(-1, CARDS)
    flags = values[FIELDS["mover"].start : OBSERVATION_SIZE]
    return np.concatenate([by_place.any(axis=1), flags, values[OBSERVATION_SIZE + SING :]])


def _bare(position: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in position.items() if Position.model_fields[key].is_required()}


def _position_vector(agent: Policy, position: dict[str, Any]) -> dict[str, Any]:
    inputs = inputs_from(read_position(position))
    outputs = _outputs(agent, views_of(inputs, position["players"])[0])
    rows = {name: each[0].tolist() for name, each in inputs.items()}
    best = max(outputs["logits"], key=outputs["logits"].get)
    return {"position": position, "inputs": rows, "action": best} | outputs


def _vector(agent: Policy, view: View) -> dict[str, Any]:
    return {
        "position": {
            "rules": asdict(view.rules),
            "seat": view.seat,
            "history": [list(event) for event in view.history],
            "hand": view.hand,
            "trick": view.trick,
            "points": view.points,
        },
        "observation": "".join(map(str, view.observation())),
        "action_mask": "".join(map(str, view.action_mask())),
    } | _outputs(agent, view)


def _outputs(agent: Policy, view: View) -> dict[str, Any]:
    logits = agent.styled_logits(Views([view]))[0].tolist()
    sound = bit_indices(sound_actions(state_of(view)[0]))
    allowed = [action for action in sound if logits[action] > EXCLUDED]
    vector: dict[str, Any] = {
        "logits": {ACTION_NAMES[action]: round(logits[action], 5) for action in allowed}
    }
    if not math.isnan(logits[WINNING]):
        vector["win_chance"] = round(sigmoid(logits[WINNING]), 5)
    return vector
