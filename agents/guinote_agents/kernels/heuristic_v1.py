"""Club advice, with no look ahead. Everybody's yardstick: its play never changes."""

import numpy as np

from guinote_agents.kernels import kernel
from guinote_env.lowlevel import (
    ALL_CARDS,
    MAX_SEATS,
    NONE,
    POINTS,
    STRENGTH,
    SUIT_OF,
    SUITS,
    Ints,
    State,
    States,
    cante_cards,
    cards_that_beat,
    deck_cards,
    has,
    lowest,
    partner_of,
    routine_action,
    seat_after,
    suit_cards,
    winning_cards,
)

_WORTH_A_TRUMP = 10  # points that the trick would give away


@kernel.inline
def _unsung_pairs(state: State) -> int:
    hand, sung = state.hands[state.mover], state.sung | state.hidden_suits[state.mover]
    pairs = 0
    for suit in range(SUITS):
        if hand & cante_cards(suit) == cante_cards(suit) and not has(sung, suit):
            pairs |= cante_cards(suit)
    return pairs


@kernel
def _cheapest(state: State, cards: int) -> int:
    """The card that hurts least to lose: keep cante pairs, points and trumps."""
    pairs = _unsung_pairs(state)
    choice, lowest_cost = NONE, 1 << 30
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        worth = POINTS[card] + 11 * (SUIT_OF[card] == state.trump) + 15 * has(pairs, card)
        cost = 16 * worth + STRENGTH[card]
        if cost < lowest_cost:
            choice, lowest_cost = card, cost
    return choice


@kernel
def _richest(cards: int) -> int:
    choice = lowest(cards)
    while cards:
        if STRENGTH[lowest(cards)] > STRENGTH[choice]:
            choice = lowest(cards)
        cards &= cards - 1
    return choice


@kernel
def _sure_winners(state: State, cards: int) -> int:
    """The cards that nothing the opponents may still hold can beat."""
    seat = state.mover
    outstanding = deck_cards(state.deck) & ~state.hands[seat]
    for other in range(MAX_SEATS):
        outstanding &= ~state.played[other]
    left, right = seat_after(state, seat, 1), seat_after(state, seat, -1)
    outstanding &= ~(state.ruled_out[left] & state.ruled_out[right])
    winners = 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        threats = cards_that_beat(card, state.trump) & outstanding
        if state.players == 2 and outstanding & suit_cards(SUIT_OF[card]):
            threats &= suit_cards(SUIT_OF[card])  # he has the suit, so he must follow it
        if threats == 0:
            winners |= 1 << card
    return winners


@kernel.inline
def _lead(state: State, cards: int) -> int:
    pairs = _unsung_pairs(state)
    winners = _sure_winners(state, cards & ~pairs) if state.stock == 0 or pairs else 0
    return _richest(winners) if winners else _cheapest(state, cards)


@kernel.inline
def _follow(state: State, cards: int) -> int:
    pairs = _unsung_pairs(state)
    spare = cards & ~suit_cards(state.trump) & ~pairs
    is_last = state.trick_size == state.players - 1
    if state.best_seat == partner_of(state.mover):
        looks_safe = is_last or SUIT_OF[state.best_card] == state.trump
        return _richest(spare) if spare and looks_safe else _cheapest(state, cards)
    winners = cards & winning_cards(state)
    if winners & spare:
        # The last player's card is safe, so he banks his best one.
        return _richest(winners & spare) if is_last else _cheapest(state, winners & spare)
    discard = _cheapest(state, cards)
    at_stake = state.trick_points + POINTS[discard]
    if winners & ~pairs and (pairs or at_stake >= _WORTH_A_TRUMP):
        return _cheapest(state, winners & ~pairs)
    return discard


@kernel
def heuristic_action(state: State) -> int:
    """Reads only what the mover knows, so it can also play out a sampled world."""
    action = routine_action(state)
    if action != NONE:
        return action
    cards = state.legal & ALL_CARDS
    return _follow(state, cards) if state.trick_size else _lead(state, cards)


@kernel
def heuristic_actions(views: States) -> Ints:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        actions[row] = heuristic_action(views[row])
    return actions
