"""What any player sees at a glance, as bits that follow from observation 1.

They are inputs of `suit-residual-v2`, so they never change. docs/policy-format.md defines them.
"""

import numpy as np

from guinote_agents.kernels import kernel
from guinote_agents.kernels.network import WORD
from guinote_env.lowlevel import (
    CARDS,
    HIGHER_IN_SUIT,
    LAST_TRICK_POINTS,
    MAX_SEATS,
    OBSERVATION_FIELDS,
    POINTS,
    RANKS,
    SCORING_CARDS,
    SUITS,
    TO_WIN,
    Bytes,
    Ints,
    bit_indices,
    cante_cards,
    count,
    has,
    lowest,
    suit_cards,
)

NEEDS = (0, 2, 4, 7, 10, 11, 14, 20, 22, 30, 40)
MARGINS = (0, 10, 20, 30, 40)
TRICK_POINTS = (2, 3, 4, 10, 11, 14, 20)
SCORING_RANKS = tuple(bit_indices(SCORING_CARDS & (1 << RANKS) - 1))
LENGTHS, PAIRED_LENGTHS = 5, (4, 9)  # the last of each stands for so many or more

# A suit's facts start at these places.
_MASTERS, _SECONDS, _SAFE = 0, RANKS, 2 * RANKS
_MY_LENGTH = _SAFE + RANKS
_OUT_LENGTH = _MY_LENGTH + LENGTHS
_CANTE = _OUT_LENGTH + LENGTHS
_PATTERN = _CANTE + 3
_PAIR = _PATTERN + 3 ** len(SCORING_RANKS)
_OTHERS = _PAIR + PAIRED_LENGTHS[0] * PAIRED_LENGTHS[1]
_PER_PLACE = LENGTHS + 3
SUIT_FACTS = _OTHERS + (MAX_SEATS - 1) * _PER_PLACE
TABLE_FACTS = 2 * (len(NEEDS) + len(MARGINS)) + len(TRICK_POINTS)
SUIT_FACT_WORDS = SUITS * SUIT_FACTS // WORD  # exactly

_HAND, _UNSEEN, _FACE_UP, _TRICK, _WINNING, _SHOWN, _RULED_OUT = (
    OBSERVATION_FIELDS[name].start
    for name in ("hand", "unseen", "face_up", "trick", "winning", "shown", "ruled_out")
)
_SUNG, _MY_HIDDEN, _ARRASTRE, _FOUR_PLAYERS = (
    OBSERVATION_FIELDS[name].start for name in ("sung", "my_hidden_20s", "arrastre", "four_players")
)
# By side, where the tens start, the units start, and the units end.
_SCORES = tuple(
    (OBSERVATION_FIELDS[f"{side}_tens"].start, units.start, units.stop)
    for side in ("our", "their")
    for units in [OBSERVATION_FIELDS[f"{side}_units"]]
)


@kernel.inline
def _cards(observation: Bytes, start: int) -> int:
    cards, values = 0, observation[start : start + CARDS]
    for card in range(CARDS):
        cards |= np.int64(values[card]) << card  # type: ignore[assignment]
    return cards


@kernel.inline
def _points_of(cards: int) -> int:
    points = 0
    for rank in SCORING_RANKS:
        points += POINTS[rank] * count(cards & 0x001001001001 << rank)
    return points


@kernel.inline
def _put(words: Ints, bit: int, value: bool = True) -> None:
    words[bit // WORD] |= np.int64(value) << bit % WORD


@kernel.inline
def _bit(fact: int, suit: int, trump: int) -> int:
    """A fact's four rows lie side by side, trumps first."""
    return SUITS * fact + (0 if suit == trump else suit + (suit < trump))


@kernel.inline
def _put_own_suits(observation: Bytes, hand: int, out: int, trump: int, words: Ints) -> None:
    for suit in range(SUITS):
        mine, others = count(hand & suit_cards(suit)), count(out & suit_cards(suit))
        _put(words, _bit(_MY_LENGTH + min(mine, LENGTHS - 1), suit, trump))
        _put(words, _bit(_OUT_LENGTH + min(others, LENGTHS - 1), suit, trump))
        few, many = PAIRED_LENGTHS
        pair = many * min(mine, few - 1) + min(others, many - 1)
        _put(words, _bit(_PAIR + pair, suit, trump))

        is_sung = observation[_SUNG + suit] | observation[_MY_HIDDEN + suit]
        is_live = count((hand | out) & cante_cards(suit)) == 2 and not is_sung
        _put(words, _bit(_CANTE + count(hand & cante_cards(suit)), suit, trump), is_live)

        pattern = 0
        for rank in SCORING_RANKS:
            card = RANKS * suit + rank
            pattern = 3 * pattern + has(out, card) + 2 * has(hand, card)
        _put(words, _bit(_PATTERN + pattern, suit, trump))


@kernel.inline
def _put_other_seats(observation: Bytes, out: int, trump: int, words: Ints) -> tuple[int, int]:
    """Returns the cards that the rivals who are still to play may hold, and those they may ruff."""
    players = 2 + 2 * observation[_FOUR_PLAYERS]
    to_play = players - count(_cards(observation, _TRICK))
    unseen, threats, ruffed = _cards(observation, _UNSEEN), 0, 0
    tops = 0
    for card in range(CARDS):
        tops |= (out & HIGHER_IN_SUIT[card] == 0) << card
    for place in range(1, players):
        possible = unseen & ~_cards(observation, _RULED_OUT + CARDS * place)
        possible |= _cards(observation, _SHOWN + CARDS * place)
        is_threat, first = place % 2 == 1 and place < to_play, _OTHERS + (place - 1) * _PER_PLACE
        threats |= possible * is_threat
        for suit in range(SUITS):
            cards = possible & suit_cards(suit)
            is_free = cards == 0 or not observation[_ARRASTRE]
            may_ruff = suit != trump and is_free and possible & suit_cards(trump) != 0
            ruffed |= suit_cards(suit) * (is_threat and may_ruff)
            _put(words, _bit(first + min(count(cards), LENGTHS - 1), suit, trump))
            _put(words, _bit(first + LENGTHS, suit, trump), may_ruff)
            _put(words, _bit(first + LENGTHS + 1, suit, trump), cards & tops != 0)
            _put(words, _bit(first + LENGTHS + 2, suit, trump), cards & SCORING_CARDS != 0)
    return threats, ruffed


@kernel.inline
def _put_score(observation: Bytes, unplayed: int, words: Ints, bit: int) -> None:
    in_trick = _points_of(_cards(observation, _TRICK))
    in_play = _points_of(unplayed) + in_trick + LAST_TRICK_POINTS
    for tens, units, end in _SCORES:
        need = TO_WIN - 10 * observation[tens:units].sum() - observation[units:end].sum()
        for threshold in NEEDS:
            _put(words, bit, need - in_trick <= threshold)
            bit += 1
        for threshold in MARGINS:
            _put(words, bit, in_play - need >= threshold)
            bit += 1
    for threshold in TRICK_POINTS:
        _put(words, bit, in_trick >= threshold)
        bit += 1


@kernel
def put_facts(observation: Bytes, trump: int, words: Ints, table_bit: int) -> None:
    """Set the suits' facts from bit 0 on, and the table's from `table_bit` on."""
    hand = _cards(observation, _HAND)
    out = _cards(observation, _UNSEEN) | _cards(observation, _FACE_UP)
    for place in range(1, MAX_SEATS):
        out |= _cards(observation, _SHOWN + CARDS * place)
    _put_own_suits(observation, hand, out, trump, words)
    _put_score(observation, hand | out, words, table_bit)
    threats, ruffed = _put_other_seats(observation, out, trump, words)
    takers = _cards(observation, _WINNING) if _cards(observation, _TRICK) else hand
    while hand:
        card = lowest(hand)
        hand &= hand - 1
        suit, rank, higher = card // RANKS, card % RANKS, HIGHER_IN_SUIT[card]
        _put(words, _bit(_MASTERS + rank, suit, trump), count(out & higher) == 0)
        _put(words, _bit(_SECONDS + rank, suit, trump), count(out & higher) == 1)
        is_safe = has(takers & ~ruffed, card) and threats & higher == 0
        _put(words, _bit(_SAFE + rank, suit, trump), is_safe)
