"""From a situation to views that fit it. What the player did not say is drawn at random."""

import numpy as np

from guinote_agents.analysis.kernels.annealing import (
    WRONG_POINTS,
    WRONG_TURN,
    Candidate,
    Facts,
    anneal,
    find_first_deal,
)
from guinote_agents.analysis.situation import ParsedSituation, Situation
from guinote_env import ACTION_NAMES, Game, GuinoteError, View
from guinote_env.game.hand import replayed
from guinote_env.lowlevel import (
    CARDS,
    EXCHANGE,
    NONE,
    SING,
    SUITS,
    bit_indices,
    cante_cards,
    deck_cards,
    exchange_card,
    state_of,
    suit_cards,
)
from guinote_env.text.language import tr
from guinote_env.text.names import spoken

_RESTARTS, _STEPS = 60, 10_000
_FIRST_DEAL_TRIES = 2_000_000


class _NoFit(GuinoteError):
    pass


def views_that_fit(situation: Situation, count: int, key: int) -> tuple[list[View], bool]:
    """Up to `count` views, and whether they keep the order in which the played cards were given."""
    parsed, generator = situation.parsed, np.random.default_rng(key)
    try:
        worlds, keeps_order = [_reconstruct(parsed, True, generator)], True
    except _NoFit:
        if parsed.points == NONE:
            raise
        worlds, keeps_order = [_reconstruct(parsed, False, generator, 10 * _RESTARTS)], False
    try:
        while len(worlds) < count:
            worlds.append(_reconstruct(parsed, keeps_order, generator))
    except _NoFit:
        pass  # such a game is rare, so those at hand must do
    if parsed.carried is not None:
        worlds = [_as_vuelta(world, parsed.carried, key) for world in worlds]
    return [world.view(world.to_move or 0) for world in worlds], keeps_order


def _reconstruct(
    parsed: ParsedSituation,
    keeps_order: bool,
    generator: np.random.Generator,
    restarts: int = _RESTARTS,
) -> Game:
    rules, played, failures = parsed.rules, parsed.played, []
    unseen = sorted(set(bit_indices(deck_cards(rules.deck))) - set(parsed.seen))
    world = Game(rules, 0)
    for restart in range(restarts):
        facts = _facts(parsed, unseen, 0 if keeps_order else len(played), generator)
        # A player's order is often nearly right, so half the searches start from it.
        is_shuffled = not keeps_order and restart % 2
        plays = [*(generator.permutation(played) if is_shuffled else played), *parsed.trick]
        times = generator.integers(len(played) // rules.players + 1, size=len(facts.announcements))
        candidate = Candidate(
            np.array(plays, np.int64),
            generator.permutation(np.array(unseen, np.int64)),
            np.append(times, generator.integers(rules.players)),
        )
        steps = _STEPS // 10 if keeps_order else _STEPS  # in a given order, little is left to find
        cost, fault = anneal(
            state_of(world), facts, candidate, int(generator.integers(2**63)), steps
        )
        if cost == 0:
            return world
        failures.append((cost, fault))
    raise _NoFit(_explain(min(failures)[1], keeps_order))


def _facts(
    parsed: ParsedSituation, unseen: list[int], loose_cards: int, generator: np.random.Generator
) -> Facts:
    trump, face_up, rows = parsed.trump, parsed.face_up, []
    if face_up == NONE:
        trumps = bit_indices(suit_cards(trump) & deck_cards(parsed.rules.deck))
        possible = [card for card in trumps if card in unseen or not parsed.has_stock]
        if not possible:
            message = "one trump lies face up until the last draw, but you name them all"
            raise GuinoteError(tr(message))
        face_up = int(generator.choice(possible))
    for place, action in parsed.announcements:
        is_hidden = action == NONE
        if is_hidden:
            action = SING + (trump + int(generator.integers(1, SUITS))) % SUITS
        cards = 1 << exchange_card(parsed.rules.deck, trump)
        rows.append(
            [action, place, cards if action == EXCHANGE else cante_cards(action - SING), is_hidden]
        )
    announcements = np.array(rows, np.int64).reshape(-1, 4)
    hand = sum(1 << card for card in parsed.hand)
    return Facts(hand, face_up, announcements, parsed.points, loose_cards)


def _explain(fault: int, keeps_order: bool) -> str:
    if fault in (WRONG_POINTS, WRONG_TURN):
        cause = tr("the played cards cannot be shared out so as to give these points and this turn")
    elif fault < CARDS and not keeps_order:
        cause = tr("no order that was tried obeys the duties of the arrastre")
    elif fault < CARDS:
        cause = tr(
            "the {card} is out of place: playing it breaks the duties of the arrastre, or another"
            " seat has shown or drawn it",
            card=spoken(ACTION_NAMES[fault]),
        )
    else:
        cause = tr(
            "that player cannot {action} after any trick that his side won: he lacked the cards,"
            " or the rules forbid it",
            action=spoken(ACTION_NAMES[fault]),
        )
    fix = tr("check the facts, and list the played cards in order as far as you can")
    if keeps_order:
        fix = tr("list the played cards in order, or give the points")
    return tr("found no game that fits, because {cause}; {fix}", cause=cause, fix=fix)


def _as_vuelta(second: Game, carried: tuple[int, int], key: int) -> Game:
    first = Game(second.rules, 0)
    points = np.array(carried[::-1] if (second.to_move or 0) % 2 else carried)
    if not find_first_deal(state_of(first), points, key, _FIRST_DEAL_TRIES):
        message = "found no first deal that ends with these carried points: check them"
        raise GuinoteError(tr(message))
    deals = [first.deals[0], second.deals[0]]
    return replayed(second.rules, deals, first.leader, first.actions + second.actions)
