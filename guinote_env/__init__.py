"""Guiñote: the game, and its environments for PettingZoo and Gymnasium."""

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
    """The PettingZoo environment, also registered as "guinote/guinote-v0"."""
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
