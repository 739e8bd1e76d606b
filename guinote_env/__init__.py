"""Guiñote: the game, and its environments for PettingZoo and Gymnasium.

Start with `env` for PettingZoo, `gymnasium.make("guinote_env:Guinote-v0")` for one seat against
agents, `Batch` for many hands at once, or `Game` to play a hand from Python.

`ACTION_NAMES` names the 56 actions, by their numbers. A card is its number and its suit's letter,
like "12E".
"""

from typing import Any

import gymnasium
import pettingzoo

from guinote_env.batch.batch import Batch, Step
from guinote_env.batch.snapshot import Snapshot
from guinote_env.envs.aec import GuinoteAEC
from guinote_env.game.agent import Agent
from guinote_env.game.drawing import draw, draw_cards
from guinote_env.game.events import Event
from guinote_env.game.hand import Game, View
from guinote_env.game.match import Match
from guinote_env.game.observations import observation_fields, state_fields
from guinote_env.game.rules import Rules
from guinote_env.game.views import Views
from guinote_env.pictures.picture import Picture
from guinote_env.records.frames import RecordTables, record_arrays, record_tables
from guinote_env.records.record import Decision, Record
from guinote_env.records.storage import append_records, read_records, write_records
from guinote_env.support.errors import GuinoteError, IllegalAction
from guinote_env.text.compiling import announce_compiling
from guinote_env.text.names import ACTION_NAMES
from guinote_env.text.spelling import read_cards

__all__ = [
    "ACTION_NAMES",
    "Agent",
    "Batch",
    "Decision",
    "Event",
    "Game",
    "GuinoteError",
    "IllegalAction",
    "Match",
    "Picture",
    "Record",
    "RecordTables",
    "Rules",
    "Snapshot",
    "Step",
    "View",
    "Views",
    "append_records",
    "draw",
    "draw_cards",
    "env",
    "observation_fields",
    "read_cards",
    "read_records",
    "record_arrays",
    "record_tables",
    "state_fields",
    "write_records",
]


def env(rules: Rules | None = None, **options: Any) -> GuinoteAEC:
    """Make the PettingZoo environment, in which you play every seat, turn by turn.

    It is also registered as "guinote/guinote-v0". To play one seat against agents, use
    `gymnasium.make("guinote_env:Guinote-v0")`. docs/environments.md describes both.

    Args:
        rules: The table's rules. By default `Rules()`.
        **options: Any field of `Rules`, like `players=2`, and these: `episode` ("hand" or "match"),
            `reward` ("win" or "points"), `on_illegal` ("raise" or "lose"), `history` (true adds the
            seat's events to its observation), `observation_version`, `render_mode` ("ansi", "human"
            or "rgb_array") and `record` (a file to which each finished episode is added).

    Returns:
        An AEC environment whose agents are `player_0` and up. An observation is a dict with the
            arrays `observation` and `action_mask`.

    Raises:
        GuinoteError: An option is unknown, or has a bad value.

    Examples:
        >>> import guinote_env
        >>> env = guinote_env.env(players=2)
        >>> env.reset(seed=0)
        >>> for agent in env.agent_iter():
        ...     observation, reward, terminated, truncated, info = env.last()
        ...     mask = observation["action_mask"]
        ...     env.step(None if terminated else env.action_space(agent).sample(mask))
        >>> env.game.winner in (0, 1)
        True
    """
    return GuinoteAEC(rules, **options)


announce_compiling()
pettingzoo.register("aec", "guinote/guinote-v0", entry_point="guinote_env:env")
# It checks its own input. Gymnasium's wrappers would only hide `action_masks`.
gymnasium.register(
    "Guinote-v0",
    entry_point="guinote_env.envs.single:GuinoteEnv",
    vector_entry_point="guinote_env.envs.vector:GuinoteVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
