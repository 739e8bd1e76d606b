"""From a seat's events back to its erased state.

The engine replays the events with the others' hands unknown. Each of them is handed a card at
the moment when an event shows that he holds it.
"""

from collections.abc import Callable, Sequence

from guinote_env.engine import single
from guinote_env.engine.bits import bit_indices
from guinote_env.engine.cards import (
    CARDS,
    EXCHANGE,
    PASS,
    SING,
    SUITS,
    cante_cards,
    deck_cards,
    exchange_card,
    hand_size,
)
from guinote_env.engine.knowledge import EVENT_KINDS, MAX_EVENTS, erase
from guinote_env.engine.state import ASKING, BEFORE_LAST_DRAW, NONE, States, new_states
from guinote_env.engine.worlds import sample_world
from guinote_env.game.events import Event, event_from, read_events
from guinote_env.game.rules import Rules, blank_states, rules_from
from guinote_env.support.errors import GuinoteError, as_list, brief, one_of, whole_number
from guinote_env.text.names import action_number

_CONSEQUENCES = ("deal", "draw", "trick")


def rebuild(rules: Rules, seat: int, history: Sequence[Event]) -> States:
    rules, history = rules_from(rules), as_list("history", history, "a list of events")
    hand = blank_states(rules)
    seat = whole_number("seat", seat, 0, rules.players - 1)
    if not 0 < len(history) <= MAX_EVENTS:
        raise GuinoteError(f"a history has 1 to {MAX_EVENTS} events, not {len(history)}")
    size = hand_size(rules.deck)
    events = _in_standard_order([_checked(*each, rules) for each in enumerate(history)], size)
    _place_own_cards(hand, seat, events, size)
    single.start(hand, events[0].seat)
    for index, event in enumerate(events):
        if event.kind == "draw" and hand["phase"].item() == BEFORE_LAST_DRAW:
            _pass_silently(hand, lambda: hand["phase"].item() != BEFORE_LAST_DRAW)
        elif event.kind not in _CONSEQUENCES:
            _replay(hand, seat, events, index)
    _pass_silently(hand, lambda: not rules.auto_announce)

    view = new_states(1)
    _require_dealt(hand, events)
    erase(hand, 0, seat, view, 0)
    _compare(events, read_events(view, seat))
    if not sample_world(view, 0, new_states(1), 0, 0):
        raise GuinoteError("no deal agrees with this history: check the cards of each seat")
    return view


def _compare(given: tuple[Event, ...], replayed: tuple[Event, ...]) -> None:
    """They must be the same, but for passes that were not given."""
    index = 0
    for event in replayed:
        if given[index : index + 1] == (event,):
            index += 1
        elif event.kind != "pass":
            break
    else:
        if index == len(given):
            return
    raise GuinoteError(f"event {index} of the history is missing, or does not follow by the rules")


def _checked(index: int, written: Event, rules: Rules) -> Event:
    event = event_from(index, written)
    one_of(f"the kind of event {index}", event.kind, EVENT_KINDS)
    whole_number(f"the seat of event {index}", event.seat, 0, rules.players - 1)
    if event.kind in ("deal", "draw", "play"):
        card = action_number(event.card) if isinstance(event.card, str) else CARDS
        if card not in bit_indices(deck_cards(rules.deck)):
            raise GuinoteError(f"event {index} needs a card of the deck, not {brief(event.card)}")
    return event


def _in_standard_order(events: list[Event], size: int) -> tuple[Event, ...]:
    """A view lists a seat's first cards by their numbers, in whatever order they were dealt."""
    for index, event in enumerate(events):
        first = slice(index + 1, index + 1 + size)
        if event.kind == "deal" and all(each.kind == "draw" for each in events[first]):
            events[first] = sorted(events[first], key=lambda each: action_number(str(each.card)))
    return tuple(events)


def _place_own_cards(hand: States, seat: int, events: Sequence[Event], size: int) -> None:
    face_up_position, full_stock = single.stock_of_deal(hand)
    starts = [index for index, event in enumerate(events) if event.kind == "deal"]
    if starts[:1] != [0] or len(starts) > 2:
        raise GuinoteError("a history starts with a 'deal' event, and has at most two")
    for order, start, stop in zip(hand["deals"][0], starts, [*starts[1:], None], strict=False):
        positions = [*range(size * seat, size * (seat + 1))]
        cards, stock = [], full_stock
        for event in events[start:stop]:
            if event.kind == "trick" and stock > 0:
                positions.append(single.position_drawn(hand, stock, event.seat, seat))
                stock -= hand["players"].item()
            elif event.kind == "draw" and event.seat == seat:
                cards.append(action_number(str(event.card)))
        order[face_up_position] = action_number(str(events[start].card))
        for position, card in zip(positions, cards, strict=False):
            if position != NONE:
                if card in order:
                    raise GuinoteError("the history deals a card twice: check its 'draw' events")
                order[position] = card
        if len(cards) < size:
            raise GuinoteError(f"a 'deal' event is followed by the seat's {size} 'draw' events")


def _require_dealt(hand: States, events: Sequence[Event]) -> None:
    if hand["vuelta"].item() >= sum(event.kind == "deal" for event in events):
        raise GuinoteError("the history lacks the vuelta's 'deal' event")


def _replay(hand: States, seat: int, events: Sequence[Event], index: int) -> None:
    event, state = events[index], hand[0]
    _pass_silently(hand, lambda: _is_turn_for(hand, event))
    _require_dealt(hand, events[:index])
    action = _action_of(hand, events, index)
    cards_held = int(state["hands"][event.seat])
    if event.seat != seat:
        state["hands"][event.seat] |= cards_needed(hand, action)
    if state["mover"] != event.seat or not single.allows_now(hand, action):
        raise GuinoteError(f"event {index} of the history is against the rules: {event}")
    single.perform_alone(hand, action)
    if event.kind == "sing" and event.suit is None and event.seat != seat:
        # The suit may have been a guess. If it is asked for, `ask` hands the cards back.
        state["hands"][event.seat] = cards_held
        state["hidden_suits"][event.seat] = 0
    elif event.kind == "ask":
        state["hands"][state["mover"]] |= cante_cards(_action_of(hand, events, index - 1) - SING)


def _is_turn_for(hand: States, event: Event) -> bool:
    """Among the turns that allow a pass."""
    if event.kind == "play" or hand["mover"].item() != event.seat:
        return False
    return event.kind == "pass" or (event.kind == "ask") == (hand["phase"].item() == ASKING)


def _pass_silently(hand: States, until: Callable[[], bool]) -> None:
    """A history may leave its passes out, and with automatic announcements it has none."""
    while single.allows_now(hand, PASS) and not until():
        single.perform_alone(hand, PASS)


def _action_of(hand: States, events: Sequence[Event], index: int) -> int:
    event = events[index]
    if event.kind != "sing":
        return action_number(str(event.card if event.kind == "play" else event.kind))
    named = [event, *(later for later in events[index + 1 : index + 2] if later.kind == "ask")]
    if named[-1].suit is not None:
        return action_number(f"sing {named[-1].suit}")
    taken = hand["sung"].item() | 1 << hand["trump"].item()
    return SING + next((suit for suit in range(SUITS) if not taken >> suit & 1), 0)


def cards_needed(hand: States, action: int) -> int:
    if action < CARDS:
        return 1 << action
    if action < EXCHANGE:
        return cante_cards(action - SING)
    if action == EXCHANGE:
        return 1 << exchange_card(hand["deck"].item(), hand["trump"].item())
    return 0
