"""All that the project's other packages may use of the engine. docs/architecture.md explains it.

It is no public interface: it shows the layout of a state, which may change in any release.
A `State` is one hand as a flat struct, `States` an array of them, and a set of cards or actions
the bits of an integer. Everything that is imported from the engine may be used inside a kernel.
"""

# ruff: noqa: F401, I001
# fmt: off
from collections.abc import Iterator, Sequence

import numpy as np

# Compiling kernels of your own.
from guinote_env.engine.jit import Compiler, kernel as engine_compiler

# The state, its phases, its seats and its log.
from guinote_env.engine.state import (
    STATE, Bytes, Floats, Ints, State, States, new_states,
    ASKING, OVER, PLAYING,
    MAX_SEATS, NONE, TO_WIN, partner_of, seat_after, side_of,
    DEALT, TRICK_WON, logged_action, split_entry,
)

# Cards and actions as numbers, and sets of them.
from guinote_env.engine.bits import bit_indices, count, has, lowest, nth, ones
from guinote_env.engine.cards import (
    ACTIONS, ASK, DECLARE, EXCHANGE, PASS, SING,
    ALL_CARDS, CARDS, HAND_SIZE, RANKS, SCORING_CARDS, SMALL_DECK, SUITS,
    HIGHER_IN_SUIT, POINTS, STRENGTH, SUIT_OF,
    cante_cards, cards_that_beat, deck_cards, exchange_card, suit_cards,
)

# The rules: what is legal, and what it does.
from guinote_env.engine.legal import first_announcement, legal_actions, sound_actions, winning_cards
from guinote_env.engine.play import (
    allows, apply, chosen_action, perform, start_hand,
    LAST_TRICK_POINTS, cante_points, draw_position, face_up_position,
)
from guinote_env.engine.random_play import random_bot_action, routine_action

# What a seat knows, and worlds that agree with it.
from guinote_env.engine.observation_v1 import (
    HISTORY_SHAPE, OBSERVATION_FIELDS, OBSERVATION_SIZE, STATE_SIZE, seat_in_focus,
    write_full_state, write_history, write_mask, write_observation,
)
from guinote_env.engine.rows import (
    advance_rows, copy_rows, deal_next, erase_rows, list_actions, replay_rows,
)
from guinote_env.engine.worlds import sample_world

# Randomness, as pure functions of a key.
from guinote_env.engine.chance import below, derive, derive_range, fraction, pick, shuffle
from guinote_env.engine.episode import shuffle_hand

from guinote_env.batch.snapshot import Snapshot
from guinote_env.game.hand import Game
from guinote_env.game.position import Position
from guinote_env.game.views import Views
from guinote_env.pictures.picture import Drawing, Picture
from guinote_env.records.contents import Contents, Notes
from guinote_env.records.record import Record
# fmt: on


def state_of(position: Position) -> States:
    """The array of one state behind a game or a view. It is no copy."""
    return position._state


def states_of(views: Views) -> States:
    """The erased states behind these views. They are no copy."""
    return views._states


def views_from(erased: States) -> Views:
    """Views around states that are already erased."""
    return Views._of(erased)


def hands_of(snapshot: Snapshot) -> tuple[States, Ints]:
    """Its states, and the keys of their deals. They are no copy."""
    return snapshot._states, snapshot._keys


def by_table(views: Views) -> Iterator[tuple[int, int, Ints, States]]:
    """For each number of players and deck among the views: those two, its rows and its states."""
    players, decks = views._states["players"], views._states["deck"]
    for table in set(zip(players.tolist(), decks.tolist(), strict=True)):
        chosen = np.flatnonzero((players == table[0]) & (decks == table[1]))
        states = new_states(len(chosen))
        copy_rows(views._states, chosen, states, np.arange(len(chosen)))
        yield *table, chosen, states


def match_record(games: Sequence[Game], players: Sequence[str], notes: Notes) -> Record:
    """The record of a match from its hands, which are neither copied nor checked."""
    return Record._of(Contents(games, True, None, players, notes))


def drawing_of(picture: Picture) -> Drawing:
    """For a page that holds many pictures, and their shared definitions once."""
    return picture._drawing
