"""Test vectors, against which an app in another language can check its encoder."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from guinote_agents.kernels.inference import WINNING, sigmoid
from guinote_agents.policy.agent import Policy
from guinote_agents.policy.style import EXCLUDED
from guinote_env import Game, Rules, View, Views
from guinote_env.lowlevel import bit_indices, sound_actions, state_of
from guinote_env.text.names import ACTION_NAMES

FORMAT = {"format": "guinote-vectors", "format_version": 1}
_HANDS_FOR_EACH_DECK = 300
_EXAMPLES = 2  # of each value of the observation, and of each legal action


def vectors_text(agent: Policy) -> str:
    """JSON Lines: a header, then positions that between them set each value that play reaches."""
    lines = [FORMAT | {"observation_version": agent.metadata["observation_version"]}]
    seen: Any = 0
    for view in _views(agent.metadata["players"], agent.metadata["decks"]):
        values = np.append(view.observation(), view.action_mask()).astype(int)
        if (values * (seen < _EXAMPLES)).any():
            seen += values
            lines.append(_vector(agent, view))
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)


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


def _vector(agent: Policy, view: View) -> dict[str, Any]:
    logits = agent.styled_logits(Views([view]))[0].tolist()
    sound = bit_indices(sound_actions(state_of(view)[0]))
    allowed = [action for action in sound if logits[action] > EXCLUDED]
    vector: dict[str, Any] = {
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
        "logits": {ACTION_NAMES[action]: round(logits[action], 5) for action in allowed},
    }
    if not math.isnan(logits[WINNING]):
        vector["win_chance"] = round(sigmoid(logits[WINNING]), 5)
    return vector
