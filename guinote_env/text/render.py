"""A position as plain text."""

from collections.abc import Iterable

from guinote_env.engine.state import NONE, State, States
from guinote_env.text.names import CARD_NAMES, SUIT_NAMES, names_in


def describe(hand: States, open_seats: Iterable[int]) -> str:
    """The table, and the cards of `open_seats`."""
    state = hand[0]
    lines = [_stage(state), "points: side 0 has {}, side 1 has {}".format(*state["points"])]
    for seat in open_seats:
        marker = ">" if seat == state["mover"] else " "
        lines.append(f"{marker} seat {seat}: {' '.join(names_in(state['hands'][seat]))}".rstrip())
    if state["winner"] != NONE:
        lines.append(f"side {state['winner']} wins the hand")
    elif state["trick_size"]:
        cards = " ".join(CARD_NAMES[card] for card in state["trick"][: state["trick_size"]])
        lines.append(f"trick, led by seat {state['leader']}: {cards}")
    else:
        lines.append(f"seat {state['leader']} leads")
    return "\n".join(lines)


def _stage(state: State) -> str:
    deal = "vuelta" if state["vuelta"] else "first deal"
    stock = "arrastre"
    if state["stock"]:
        stock = f"{CARD_NAMES[state['face_up']]} face up, {state['stock']} to draw"
    return f"{deal}, trumps {SUIT_NAMES[state['trump']]}, {stock}"


def describe_score(garras: Iterable[int], cotos: Iterable[int]) -> str:
    return "garras {}-{}, cotos {}-{}".format(*garras, *cotos)
