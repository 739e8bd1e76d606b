"""What a player knows at a real table, read from his own words and checked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from guinote_env import GuinoteError, Rules, read_cards
from guinote_env.game.rules import blank_states, rules_from
from guinote_env.lowlevel import (
    EXCHANGE,
    HAND_SIZE,
    LAST_TRICK_POINTS,
    NONE,
    POINTS,
    RANKS,
    SING,
    SMALL_DECK,
    TO_WIN,
    bit_indices,
    cante_cards,
    cante_points,
    deck_cards,
    exchange_card,
)
from guinote_env.support.errors import as_list, brief, whole_number
from guinote_env.text.language import tr
from guinote_env.text.names import CARD_NAMES, SUIT_LETTERS, action_number, spoken
from guinote_env.text.speech import read_trumps
from guinote_env.text.spelling import suit_letter

Cards: TypeAlias = str | Sequence[str]

# Play goes anticlockwise, so the next seat is on the right.
_PLACES = {
    2: {"me": 0, "opponent": 1, "yo": 0, "rival": 1},
    4: {"me": 0, "right": 1, "partner": 2, "left": 3}
    | {"yo": 0, "derecha": 1, "compañero": 2, "izquierda": 3},
}
_MOST_POINTS = 330


class Announcement(NamedTuple):
    place: int  # after the player
    action: int  # NONE for a 20 whose suit he does not know


class ParsedSituation(NamedTuple):
    """What was checked, with cards as their actions' numbers."""

    rules: Rules
    trump: int
    face_up: int  # as it was dealt, or NONE
    hand: list[int]
    played: list[int]
    trick: list[int]
    seen: list[int]  # those three together
    has_stock: bool
    announcements: list[Announcement]
    carried: tuple[int, int] | None
    points: int  # our side's in this deal, or NONE


class Situation:
    """What a player at a real table knows when it is their turn to play a card, for `advise`.

    Cards are a text or a list, in any spelling that `read_cards` takes. The players are "me" and
    "opponent", or with four "me", "right", "partner" and "left".

    Args:
        rules: The table's rules. By default `Rules()`, which has four players.
        trumps: The face-up card, or only its suit.
        hand: The player's cards.
        played: The cards of this deal's finished tricks. If they are not in order, give `points`.
        trick: The cards of the open trick, in order.
        points: Ours and theirs, with cantes and carried points.
        cantes: Who sang what, like `["me:copas", "left:40"]`. "partner:20" is a 20 of unknown suit.
        exchange: Who took which face-up card, like "partner:1O".
        carried: In a vuelta, the first deal's points: ours and theirs.

    Raises:
        GuinoteError: A fact cannot be read, or contradicts another. The message says which.

    Examples:
        >>> from guinote_agents import Situation, advise
        >>> from guinote_env import Rules
        >>> rules = Rules(players=2)
        >>> situation = Situation(rules, trumps="5O", hand="1C 2C 4E 5E 6B 7B", trick="3C")
        >>> sorted(advise(situation, "heuristic").chances)
        ['1C', '2C', '4E', '5E', '6B', '7B']
    """

    def __init__(
        self,
        rules: Rules | None = None,
        *,
        trumps: str,
        hand: Cards,
        played: Cards = "",
        trick: Cards = "",
        points: Sequence[int] | None = None,
        cantes: Sequence[str] = (),
        exchange: str | None = None,
        carried: Sequence[int] | None = None,
    ) -> None:
        self._rules = replace(rules_from(rules), auto_announce=False, auto_declare=False)
        if self._rules.deck == SMALL_DECK:
            raise GuinoteError("advice is for a real table: use a deck of 36, 40 or 48 cards")
        shown = _read_trumps(trumps)
        self._trump = SUIT_LETTERS.index(shown[-1])
        self._face_up = NONE if shown in SUIT_LETTERS else self._cards("trumps", shown)[0]
        self._hand, self._played = self._cards("hand", hand), self._cards("played", played)
        self._trick = self._cards("trick", trick)
        self._check_cards()
        listed = [cantes] if isinstance(cantes, str) else as_list("cantes", cantes, "a list")
        self._announcements = [self._read_cante(cante) for cante in listed]
        if exchange is not None:
            self._announcements.insert(0, self._read_exchange(exchange))  # it may give a cante
        self._check_announcements()
        self._carried = None if carried is None else _read_carried(carried)
        self.parsed = ParsedSituation(
            rules=self._rules,
            trump=self._trump,
            face_up=self._face_up,
            hand=self._hand,
            played=self._played,
            trick=self._trick,
            seen=self._seen,
            has_stock=self._has_stock,
            announcements=self._announcements,
            carried=self._carried,
            points=NONE if points is None else self._read_points(points),
        )

    def _cards(self, name: str, cards: Cards) -> list[int]:
        texts = [cards] if isinstance(cards, str) else as_list(name, cards, "cards, like '1O 3C'")
        trump = SUIT_LETTERS[self._trump]
        try:
            names = [card for text in texts for card in read_cards(str(text), trump)]
        except GuinoteError as error:
            raise GuinoteError(f"{name}: {error}") from None
        for card in names:
            if not deck_cards(self._rules.deck) >> action_number(card) & 1:
                message = "{name}: the {deck}-card deck has no {card}"
                raise GuinoteError(
                    tr(message, name=tr(name), deck=self._rules.deck, card=spoken(card))
                )
        return [action_number(card) for card in names]

    @property
    def _seen(self) -> list[int]:
        return self._hand + self._played + self._trick

    @property
    def _has_stock(self) -> bool:
        return len(self._played) + HAND_SIZE * self._rules.players < self._rules.deck

    def _check_cards(self) -> None:
        players, played = self._rules.players, len(self._played)
        for card, times in Counter(self._seen).items():
            if times > 1:
                message = "the {card} is named twice, but the deck has only one"
                raise GuinoteError(tr(message, card=_say(card)))
        if played % players:
            message = (
                "{played} played cards are not whole tricks of {players}: the open trick's cards go"
                " in trick, and all the others in played"
            )
            raise GuinoteError(tr(message, played=played, players=players))
        if len(self._trick) >= players:
            message = "the trick is full at {players} cards: it is not your turn in it"
            raise GuinoteError(tr(message, players=players))
        held = min(HAND_SIZE, (self._rules.deck - played) // players)
        if len(self._hand) != held:
            message = (
                "after {tricks} tricks you hold {held} cards, not {named}: check the hand and the"
                " played cards"
            )
            raise GuinoteError(
                tr(message, tricks=played // players, held=held, named=len(self._hand))
            )
        if not held:
            message = "every card is played: for a vuelta, give its cards and carried"
            raise GuinoteError(tr(message))

    def _place_and_rest(self, what: str, text: str) -> tuple[int, str]:
        who, _, rest = str(text).replace(":", " ").strip().partition(" ")
        places = _PLACES[self._rules.players]
        if who.lower() not in places:
            choices = (
                tr("me, opponent") if self._rules.players == 2 else tr("me, right, partner, left")
            )
            message = "{what} starts with who made it ({choices}), not {text}"
            raise GuinoteError(tr(message, what=what, choices=choices, text=brief(text)))
        return places[who.lower()], rest.strip()

    def _read_cante(self, text: str) -> Announcement:
        place, what = self._place_and_rest(tr("a cante"), text)
        if what == "20" and place:
            if self._has_stock:
                message = "before the last draw a cante shows its suit: name it"
                raise GuinoteError(tr(message))
            return Announcement(place, NONE)
        trump = SUIT_LETTERS[self._trump]
        letter = trump if what == "40" else suit_letter(what, trump)
        if letter is None:
            raise GuinoteError(
                f"a cante is like me:copas or me:40, with 20 for an unknown suit; not {brief(text)}"
            )
        return Announcement(place, SING + SUIT_LETTERS.index(letter))

    def _read_exchange(self, text: str) -> Announcement:
        place, what = self._place_and_rest(tr("an exchange"), text)
        given = exchange_card(self._rules.deck, self._trump)
        taken = self._cards("exchange", what) or [self._face_up]
        if len(taken) > 1 or taken[0] == given or taken[0] // RANKS != self._trump:
            message = "an exchange names the trump that was taken for the {card}, like me:1{suit}"
            raise GuinoteError(tr(message, card=_say(given), suit=SUIT_LETTERS[self._trump]))
        if self._face_up not in (NONE, given, taken[0]):
            message = "after an exchange the face-up card is the {card}: check trumps"
            raise GuinoteError(tr(message, card=_say(given)))
        self._face_up = taken[0]
        return Announcement(place, EXCHANGE)

    def _check_announcements(self) -> None:
        actions = [each.action for each in self._announcements if each.action != NONE]
        if len(set(actions)) < len(actions) or len(self._announcements) > len(SUIT_LETTERS) + 1:
            message = "a suit is sung only once in a deal: name each cante once"
            raise GuinoteError(tr(message))
        lying = self._face_up
        if EXCHANGE in actions:
            lying = exchange_card(self._rules.deck, self._trump)
        if self._has_stock and lying in self._seen:
            message = (
                "the {card} lies face up until the last draw, so nobody has held it: if it was"
                " taken, name the exchange"
            )
            raise GuinoteError(tr(message, card=_say(lying)))
        for place, action in self._announcements:
            cards = bit_indices(cante_cards(action - SING)) if SING <= action < EXCHANGE else []
            for card in cards:
                if card in self._hand if place else card not in self._hand + self._played:
                    truth = (
                        tr("is in your hand") if place else tr("is neither in your hand nor played")
                    )
                    message = "a cante needs the {card}, which {truth}: check who sang"
                    raise GuinoteError(tr(message, card=_say(card), truth=truth))

    def _read_points(self, points: Sequence[int]) -> int:
        """Our side's in this deal."""
        ours, theirs = _pair("points", points, _MOST_POINTS)
        table = blank_states(self._rules)
        table["trump"] = self._trump
        actions = [each.action for each in self._announcements if each.action != EXCHANGE]
        sung = sum(cante_points(table[0], action - SING) for action in actions)
        in_cards, carried = int(POINTS[self._played].sum()), self._carried or (0, 0)
        if ours + theirs != in_cards + sung + sum(carried):
            message = (
                "the points add up to {total}, but the played cards are worth {cards}, the cantes"
                " {sung} and the carried points {carried}: count again, or name the cantes, or the"
                " points that were carried into a vuelta"
            )
            raise GuinoteError(
                tr(message, total=ours + theirs, cards=in_cards, sung=sung, carried=sum(carried))
            )
        if ours < carried[0] or theirs < carried[1]:
            message = "a side cannot have fewer points than it carried: give the totals"
            raise GuinoteError(tr(message))
        return ours - carried[0]


def _read_trumps(trumps: str) -> str:
    try:
        return read_trumps(str(trumps))
    except GuinoteError as error:
        raise GuinoteError(f"trumps: {error}") from None


def _say(card: int) -> str:
    return spoken(CARD_NAMES[card])


def _pair(name: str, values: Sequence[int], most: int) -> tuple[int, int]:
    if not isinstance(values, list | tuple) or len(values) != 2:
        raise GuinoteError(f"{name} is two numbers, ours and theirs, not {brief(values)}")
    ours, theirs = (whole_number(name, each, 0, most) for each in values)
    return ours, theirs


def _read_carried(carried: Sequence[int]) -> tuple[int, int]:
    pair, least = _pair("carried", carried, TO_WIN - 1), POINTS.sum() + LAST_TRICK_POINTS
    if sum(pair) < least or (sum(pair) - least) % 20:
        message = "the carried points add up to {total}, but a deal holds {least} and its cantes"
        raise GuinoteError(tr(message, total=sum(pair), least=least))
    return pair
