"""Python's way into one hand.

Each kernel takes an array of one state: Numba dispatches 15 times faster on it than on a scalar.
"""

from guinote_env.engine.episode import first_leader, score_hand, shuffle_hand, start_episode
from guinote_env.engine.jit import kernel
from guinote_env.engine.knowledge import list_events
from guinote_env.engine.legal import duties, legal_actions
from guinote_env.engine.observation_v1 import (
    write_full_state,
    write_history,
    write_mask,
    write_observation,
)
from guinote_env.engine.play import (
    allows,
    apply,
    chosen_action,
    draw_position,
    face_up_position,
    full_stock,
    next_leader,
    perform,
    start_hand,
)
from guinote_env.engine.state import NONE, Bytes, States

REFUSED = -2


@kernel
def shuffle(hand: States, key: int, number: int) -> None:
    shuffle_hand(hand[0], key, number)


@kernel
def start(hand: States, leader: int) -> None:
    start_hand(hand[0], leader)


@kernel
def try_action(hand: States, action: int) -> int:
    """Return the next mover, or REFUSED with nothing changed."""
    if not allows(hand[0].legal, action):
        return REFUSED
    apply(hand[0], action)
    return hand[0].mover


@kernel
def allows_now(hand: States, action: int) -> bool:
    """For a hand whose cards were changed since its last action."""
    return allows(legal_actions(hand[0]), action)


@kernel
def perform_alone(hand: States, action: int) -> None:
    perform(hand[0], action)


@kernel
def mover_duties(hand: States) -> tuple[int, int, int]:
    return duties(hand[0])


@kernel
def chosen_actions(hand: States) -> list[int]:
    actions = [chosen_action(hand[0], index) for index in range(hand[0].log_length)]
    return [action for action in actions if action != NONE]


@kernel
def events(hand: States, seat: int, out: Bytes) -> int:
    return list_events(hand[0], seat, out)


@kernel
def stock_of_deal(hand: States) -> tuple[int, int]:
    """The face-up card's position, and the size of the full stock."""
    return face_up_position(hand[0]), full_stock(hand[0])


@kernel
def position_drawn(hand: States, stock: int, first: int, seat: int) -> int:
    return draw_position(hand[0], stock, first, seat)


@kernel
def observe(hand: States, seat: int, observation: Bytes, mask: Bytes) -> None:
    write_observation(hand[0], seat, observation)
    write_mask(hand[0], seat, mask)


@kernel
def history(hand: States, seat: int, out: Bytes) -> None:
    write_history(hand[0], seat, out)


@kernel
def full_state(hand: States, out: Bytes) -> None:
    write_full_state(hand[0], out)


@kernel
def opening_leader(key: int, players: int) -> int:
    return first_leader(key, players)


@kernel
def open_match(hand: States, match: States, key: int) -> None:
    match[0].is_match = True
    start_episode(hand[0], match[0], key)


@kernel
def score(hand: States, match: States) -> int:
    """Count a finished hand, and return the next one's leader."""
    score_hand(hand[0], match[0])
    return next_leader(hand[0])
