"""Written tricks, played through the engine, which supplies their winners and the passes.

A seat whose cards were not written is handed each one when it shows that it holds it.
"""

from collections.abc import Callable, Sequence

from guinote_env.engine import single
from guinote_env.engine.bits import bit_indices
from guinote_env.engine.cards import ASK, CARDS, EXCHANGE, PASS, SING, SUITS, exchange_card
from guinote_env.engine.state import ASKING, BEFORE_LAST_DRAW, NONE, OVER
from guinote_env.game.events import read_events
from guinote_env.game.hand import Game, View, replayed
from guinote_env.game.rebuild import cards_needed
from guinote_env.game.rules import Rules, blank_states
from guinote_env.records.notation.lines import blaming_line
from guinote_env.records.notation.tricks import PLACES, Deed, Trick, Wording
from guinote_env.support.errors import GuinoteError
from guinote_env.text.language import tr
from guinote_env.text.names import ACTION_NAMES, CARD_NAMES, action_number, spoken
from guinote_env.text.refusal import REASONS, why_not


class HandReplay:
    def __init__(
        self, rules: Rules, wording: Wording, me: int, deals: Sequence[Sequence[int]], leader: int
    ) -> None:
        """`deals` have NONE for the cards that are not known."""
        self._rules, self._wording, self._me = rules, wording, me
        self._is_full, self._deals = NONE not in deals[0], deals
        self._hand = blank_states(rules)
        self.state = self._hand[0]
        self.state["deals"][: len(deals), : rules.deck] = deals
        self._trick, self._drawn = Trick(0, None, []), list[Deed]()
        single.start(self._hand, leader)

    def who(self, seat: int) -> str:
        return tr(PLACES[self._rules.players][(seat - self._me) % self._rules.players])

    def play(self, trick: Trick, vuelta: int) -> None:
        state, players = self.state, self._rules.players
        if state["phase"] == OVER:
            raise GuinoteError(tr("the hand is over before this line"))
        if state["vuelta"] != vuelta:
            raise needs_vuelta()
        if state["trick_size"]:
            with blaming_line(self._trick.line):
                raise self._wrong_size(self._trick)
        self._pass_until(lambda: False)
        if trick.number not in (None, number := state["tricks_done"] + 1):
            message = "trick {number} comes here, not {written}: a line is missing or repeated"
            raise GuinoteError(tr(message, number=number, written=trick.number))
        if len(trick.cards) > players or (trick.deeds and len(trick.cards) < players):
            raise self._wrong_size(trick)
        self._trick, self._drawn = trick, [each for each in trick.deeds if each.verb == "draw"]
        for card in trick.cards:
            self._act(int(state["mover"]), action_number(card))
        for deed, seat in self._in_turn(trick.deeds):
            with blaming_line(deed.line):
                self._announce(deed, seat)
        if self._drawn:
            self._pass_until(lambda: state["phase"] != BEFORE_LAST_DRAW)
        if self._drawn:
            message = "you do not draw {card} after this trick: check the lines before it"
            raise GuinoteError(tr(message, card=self._drawn[0].detail))
        for deed in trick.deeds:
            if deed.verb == "pass" and single.allows_now(self._hand, PASS):
                self._perform(PASS)

    def game(self) -> Game:
        """With one seat's cards it is a world that agrees with them."""
        self._pass_until(lambda: not self._rules.auto_announce)
        try:
            if not self._is_full:
                history = read_events(self._hand, self._me)
                return View(self._rules, self._me, history).sample_world(0)
            deals = [[CARD_NAMES[card] for card in deal] for deal in self._deals]
            leader = int(self.state["first_leader"])
            return replayed(self._rules, deals, leader, single.chosen_actions(self._hand))
        except GuinoteError:
            message = (
                "no deal fits this hand: check its cantes, and who played what in the arrastre"
            )
            raise GuinoteError(tr(message)) from None

    def _wrong_size(self, trick: Trick) -> GuinoteError:
        message = "a trick has {players} cards, not {count}: {cards}"
        count, cards = len(trick.cards), " ".join(trick.cards) or "-"
        return GuinoteError(tr(message, players=self._rules.players, count=count, cards=cards))

    def _is_known(self, seat: int) -> bool:
        return self._is_full or seat == self._me

    def _pass_until(self, is_due: Callable[[], bool]) -> None:
        while single.allows_now(self._hand, PASS) and not is_due():
            self._perform(PASS)

    def _act(self, seat: int, action: int) -> None:
        fault = self._why_not_held(seat, cards_needed(self._hand, action))
        if not fault:
            self.state["hands"][seat] |= cards_needed(self._hand, action)
            fault = (
                "" if single.allows_now(self._hand, action) else str(why_not(self._hand, action))
            )
        elif action < CARDS:
            message = "{fault}; check the cards and their order (this trick's leader: {who})"
            fault = tr(message, fault=fault, who=self.who(self.state["leader"]))
        if fault:
            name = ACTION_NAMES[action] if action < CARDS else spoken(ACTION_NAMES[action])
            raise GuinoteError(f"{name} ({self.who(seat)}): {fault}")
        self._perform(action)

    def _why_not_held(self, seat: int, cards: int) -> str:
        for card in bit_indices(cards & ~int(self.state["hands"][seat])):
            if seen := self._where_seen(card):
                return seen
            if seat == self._me:
                return tr(REASONS["not_held"], card=CARD_NAMES[card])
            if self._is_full:
                return tr("{card} is still in the stock", card=CARD_NAMES[card])
            if self.state["ruled_out"][seat] >> card & 1:
                message = "with {card} in hand, an earlier card of his broke the arrastre's duties"
                return tr(message, card=CARD_NAMES[card])
        return ""

    def _where_seen(self, card: int) -> str:
        state, name = self.state, CARD_NAMES[card]
        if (state["played"] >> card & 1).any():
            return tr("{card} has been played already", card=name)
        if card == state["face_up"]:
            return tr("{card} lies face up, and no exchange took it", card=name)
        for seat in (state["hands"] >> card & 1).nonzero()[0]:
            if seat == self._me:
                return tr("you hold {card}", card=name)
            return tr("another player holds {card} ({who})", card=name, who=self.who(seat))
        return ""

    def _perform(self, action: int) -> None:
        stock, held = int(self.state["stock"]), int(self.state["hands"][self._me])
        single.perform_alone(self._hand, action)
        if self.state["stock"] < stock:
            with blaming_line(self._drawn[0].line if self._drawn else self._trick.line):
                self._draw(stock, held)

    def _draw(self, stock: int, held: int) -> None:
        state, me = self.state, self._me
        position = single.position_drawn(self._hand, stock, int(state["leader"]), me)
        if self._is_full or position == NONE:  # the engine has dealt it
            dealt = int(state["hands"][me]) & ~held
            self._drawn = [d for d in self._drawn if not dealt >> action_number(d.detail) & 1]
            return
        if not self._drawn:
            raise GuinoteError(tr("name the card that you drew, like: draw 7O"))
        card = action_number(self._drawn.pop(0).detail)
        if seen := self._where_seen(card):
            raise GuinoteError(tr("you cannot draw it: {seen}", seen=seen))
        state["deals"][state["vuelta"], position] = card
        state["hands"][me] |= 1 << card

    def _in_turn(self, deeds: list[Deed]) -> list[tuple[Deed, int]]:
        """The announcements with their seats, in the engine's order: the winner's come last."""
        state, winner = self.state, int(self.state["leader"])
        found: list[tuple[int, Deed, int]] = []
        for deed in deeds:
            with blaming_line(deed.line):
                if deed.verb == "ask":
                    if not found or found[-1][1].verb != "sing":
                        raise GuinoteError(tr(REASONS["no_ask"]))
                    stage, cante, singer = found.pop()
                    cante = cante._replace(verb="show", detail=deed.detail or cante.detail)
                    found.append((stage, cante, singer))
                elif deed.verb not in ("draw", "pass"):
                    seat = self._seat_of(deed)
                    is_first = deed.verb == "exchange" and state["phase"] == BEFORE_LAST_DRAW
                    stage = 3 if deed.verb == "declare" else 0 if is_first else 1 + (seat == winner)
                    found.append((stage, deed, seat))
        return [(deed, seat) for _, deed, seat in sorted(found, key=lambda each: each[0])]

    def _seat_of(self, deed: Deed) -> int:
        players, winner = self._rules.players, int(self.state["leader"])
        if self.state["phase"] == OVER or not self.state["tricks_done"]:
            raise GuinoteError(tr("nothing is announced after a deal's last trick"))
        steps = self._wording.steps(deed.place) if deed.place else range(players)
        seats = [
            (self._me + step) % players for step in steps if (self._me + step + winner) % 2 == 0
        ]
        if not seats:
            message = "only the side that won the trick may announce (its winner: {who})"
            raise GuinoteError(tr(message, who=self.who(winner)))
        if len(seats) > 1 and deed.detail != "20":
            needed = cards_needed(self._hand, _action_of(deed))
            seats = [seat for seat in seats if not self._why_not_held(seat, needed)]
        if len(seats) != 1:
            raise GuinoteError(tr("say who it was: me, right, partner or left"))
        return seats[0]

    def _announce(self, deed: Deed, seat: int) -> None:
        state = self.state
        skipped = (ASKING,) if deed.verb == "exchange" else (ASKING, BEFORE_LAST_DRAW)
        self._pass_until(lambda: state["mover"] == seat and state["phase"] not in skipped)
        if state["phase"] == OVER:
            raise GuinoteError(tr("the hand is over before this line"))
        if state["mover"] != seat:
            message = "after the winner has announced, only he may declare ({who})"
            raise GuinoteError(tr(message, who=self.who(state["leader"])))
        if deed.verb == "exchange" and deed.detail and state["stock"]:
            given = exchange_card(self._rules.deck, int(state["trump"]))
            if action_number(deed.detail) not in (given, state["face_up"]):
                message = "the exchange takes {card}, not {written}"
                face_up = CARD_NAMES[state["face_up"]]
                raise GuinoteError(tr(message, card=face_up, written=deed.detail))
        if deed.detail == "20":
            self._sing_twenty(seat, is_shown=deed.verb == "show")
        else:
            self._act(seat, _action_of(deed))
        if deed.verb == "show" and state["phase"] == ASKING:
            self._perform(ASK)

    def _sing_twenty(self, seat: int, is_shown: bool) -> None:
        """Its suit was not written."""
        state = self.state
        taken = int(state["sung"] | state["hidden_suits"][seat]) | 1 << int(state["trump"])
        cantes = [SING + suit for suit in range(SUITS) if not taken >> suit & 1]
        is_hidden = not (is_shown or state["stock"] or state["open_cantes"] or self._is_known(seat))
        if is_hidden and cantes:  # any suit stands for it, and its cards are taken back
            held, suits = int(state["hands"][seat]), int(state["hidden_suits"][seat])
            state["hands"][seat] |= cards_needed(self._hand, cantes[0])
            self._act(seat, cantes[0])
            state["hands"][seat], state["hidden_suits"][seat] = held, suits
            return
        cantes = [each for each in cantes if single.allows_now(self._hand, each)]
        if len(cantes) != 1 or not self._is_known(seat):
            raise GuinoteError(tr("name the cante's suit, like: sing copas"))
        self._act(seat, cantes[0])


def _action_of(deed: Deed) -> int:
    if deed.verb in ("sing", "show"):
        return action_number(f"sing {deed.detail}")
    return EXCHANGE if deed.verb == "exchange" else action_number(deed.verb)


def needs_vuelta() -> GuinoteError:
    message = (
        "nobody has won, so a vuelta follows: add the line `Vuelta`, with its face-up card and"
        " your cards, or leave out the first deal's last trick"
    )
    return GuinoteError(tr(message))
