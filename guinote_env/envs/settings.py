"""The arguments, spaces and reset options that all the environments share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from gymnasium import spaces

from guinote_env.batch.batch import REWARDS
from guinote_env.engine import single
from guinote_env.engine.cards import ACTIONS, CARDS
from guinote_env.engine.knowledge import EVENT_KINDS
from guinote_env.engine.observation_v1 import HISTORY_SHAPE, OBSERVATION_SIZE
from guinote_env.engine.state import MAX_SEATS, Bytes, States
from guinote_env.game.hand import Game
from guinote_env.game.observations import DEFAULT_VERSION, check_version
from guinote_env.game.rules import OPTIONS, Rules, rules_from
from guinote_env.pictures.picture import Picture
from guinote_env.pictures.table import table_svg
from guinote_env.records.storage import check_free
from guinote_env.support.errors import GuinoteError, IllegalAction, brief, one_of, unknown_keyword
from guinote_env.support.files import Where
from guinote_env.text.render import describe, describe_score

Observation: TypeAlias = dict[str, Bytes]

OPENING_OPTIONS = ("game", "deals", "leader")
RENDER_MODES = ["ansi", "human", "rgb_array"]
METADATA = {"name": "guinote_v0", "render_modes": RENDER_MODES, "render_fps": 2}


@dataclass(frozen=True)
class Settings:
    rules: Rules
    episode: str = "hand"
    reward: str = "win"
    on_illegal: str = "raise"
    history: bool = False
    observation_version: int = DEFAULT_VERSION
    render_mode: str | None = None
    record: Where | None = None

    @classmethod
    def read(cls, rules: Rules | None, options: dict[str, Any], others: Sequence[str] = ()) -> Self:
        """`others` are the environment's further arguments, for a hint."""
        own = [field.name for field in fields(cls)]
        for name in options:
            if name not in (*own, *OPTIONS):
                raise unknown_keyword(name, (*own, *OPTIONS, *others))
        if isinstance(rules, Mapping):  # as Gymnasium reads a spec back from JSON
            rules = rules_from(None, **{str(name): rules[name] for name in rules})
        rules = rules_from(rules, **{name: options[name] for name in options if name in OPTIONS})
        return cls(rules, **{name: options[name] for name in options if name in own})

    def __post_init__(self) -> None:
        one_of("episode", self.episode, ("hand", "match"))
        one_of("reward", self.reward, REWARDS)
        one_of("on_illegal", self.on_illegal, ("raise", "lose"))
        one_of("render_mode", self.render_mode, (None, *RENDER_MODES))
        check_version(self.observation_version)
        if self.record is not None:
            object.__setattr__(self, "record", check_free(self.record, True).absolute())

    def observation_space(self) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {
            "observation": spaces.Box(0, 1, (OBSERVATION_SIZE,), np.int8),
            "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8),
        }
        if self.history:
            highest = np.array([len(EVENT_KINDS), MAX_SEATS, CARDS], np.int8)
            parts["history"] = spaces.Box(0, np.broadcast_to(highest, HISTORY_SHAPE), dtype=np.int8)
        if self.episode == "match":
            highest = np.repeat(np.array([self.rules.garras, self.rules.cotos], np.int8), 2)
            parts["score"] = spaces.Box(0, highest, dtype=np.int8)
        return spaces.Dict(parts)

    def opening(self, key: int, options: Mapping[str, Any] | None) -> Game:
        """The first hand of the episode with this key, as the reset options change it."""
        game, deals, leader = map(reset_options(options).get, OPENING_OPTIONS)
        if game is None:
            if leader is None:
                leader = 0 if deals is not None else single.opening_leader(key, self.rules.players)
            return Game(self.rules, key, deals=deals, leader=leader)
        if deals is not None or leader is not None:
            raise GuinoteError("a game has its own deals and leader: give one or the other")
        if not isinstance(game, Game):
            raise GuinoteError(f"the option 'game' must be a Game, not {brief(game)}")
        if game.rules != self.rules:
            raise GuinoteError(f"the game has {game.rules}, but this environment has {self.rules}")
        if game.to_move is None:
            raise GuinoteError("the game is over: start from one that is still being played")
        return game.copy()

    def show(self, game: Game, open_seats: Sequence[int], match: States | None) -> Any:
        """Render a hand in the chosen mode, with the score of its match if it has one."""
        score = None if match is None else (match["garras"].tolist(), match["cotos"].tolist())
        if self.render_mode == "rgb_array":
            return Picture(table_svg(game._state, open_seats, score=score)).to_array()
        text = describe(game._state, open_seats)
        if score is not None:
            text = f"{describe_score(*score)}\n{text}"
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None


def reset_options(options: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise GuinoteError(f"options must be like {{'leader': 0}}, not {brief(options)}")
    return options or {}


def score_of(results: States, seat: int) -> Bytes:
    """For each match: our garras, theirs, our cotos, theirs."""
    sides = slice(None, None, -1 if seat % 2 else 1)
    return np.concatenate([results["garras"][:, sides], results["cotos"][:, sides]], axis=1)


def with_way_out(error: IllegalAction) -> IllegalAction:
    """For libraries that step with no regard to the mask, as their checks do."""
    return IllegalAction(
        f'{error}. Choose by the action mask, or make the environment with on_illegal="lose"'
    )


def not_started() -> GuinoteError:
    return GuinoteError("there is no episode in play: call reset() first")
