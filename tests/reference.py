"""Guiñote, written plainly from the rules page, to compare with the engine turn by turn.

It shares no code with the engine, so that a mistake in one is unlikely to be in the other.
Keep it slow and obvious.
"""

SUITS = ["O", "C", "E", "B"]
STRONGEST_FIRST = [1, 3, 12, 10, 11, 9, 8, 7, 6, 5, 4, 2]
POINTS = {1: 11, 3: 10, 12: 4, 10: 3, 11: 2}
LEFT_OUT = {36: [2, 8, 9], 40: [8, 9], 48: []}


def deck_of(size):
    if size == 8:
        return [f"{n}{suit}" for suit in "OC" for n in (1, 7, 10, 12)]
    return [f"{n}{suit}" for suit in SUITS for n in range(1, 13) if n not in LEFT_OUT[size]]


def number_of(card):
    return int(card[:-1])


def suit_of(card):
    return card[-1]


def pair_of(suit):
    """The Sota and the Rey, which make a cante."""
    return [f"10{suit}", f"12{suit}"]


def beats(card, best, trump):
    """Whether `card` takes a trick that `best` is winning."""
    if suit_of(card) == suit_of(best):
        return STRONGEST_FIRST.index(number_of(card)) < STRONGEST_FIRST.index(number_of(best))
    return suit_of(card) == trump


class ReferenceGame:
    """One hand (a garra): the first deal and, if nobody reaches 101, the vuelta.

    `phase` names the kind of turn that `to_move` has:

    - "last call": step 1 after a trick, the last chance to exchange;
    - "partner": step 3, the announcements of the winner's partner;
    - "lead": step 4, the winner's announcements and lead;
    - "ask": the singer's partner may ask for a hidden 20;
    - "play": a card and nothing else;
    - "over".
    """

    def __init__(self, rules, deals, leader):
        self.rules = rules
        self.deals = [list(deal) for deal in deals]
        self.winner = None
        self.vuelta = False
        self.last_trick_winner = None
        # Apart, because cantes do not count towards the 30 that settle a tie.
        self.trick_points = [0, 0]
        self.cante_points = [0, 0]
        self._deal(self.deals[0], leader)

    @property
    def points(self):
        return tuple(self.trick_points[side] + self.cante_points[side] for side in (0, 1))

    def legal_actions(self):
        seat = self.to_move
        if self.phase == "over":
            return []
        if self.phase == "play":
            return self._playable(seat)
        if self.phase == "ask":
            return ["ask", "pass"]
        if self.phase == "last call":
            return ["exchange", "pass"] if self._can_exchange(seat) else ["pass"]

        actions = self._playable(seat) if self.phase == "lead" else ["pass"]
        if not self.rules.auto_announce:
            actions += [f"sing {suit}" for suit in self._singable(seat)]
            if self._can_exchange(seat):
                actions.append("exchange")
        if self.vuelta and not self.rules.auto_declare:
            actions.append("declare")
        return actions

    def apply(self, name):
        if name not in self.legal_actions():
            raise ValueError(f"{name!r} is not among the legal actions {self.legal_actions()}")
        seat = self.to_move
        if self.phase == "ask":
            suit, self.phase = self.interrupted
            self.interrupted = None
            self.to_move = self._partner(seat)
            if name == "ask":
                self.shown.update(pair_of(suit))
        elif self.phase == "last call":
            if name == "exchange":
                self._exchange(seat)
            if name == "exchange" or seat == self.last_trick_winner:
                self._draw_and_announce()
            else:
                self.to_move = self.last_trick_winner
        elif name == "pass":
            self.phase, self.to_move = "lead", self.last_trick_winner
        elif name == "exchange":
            self._exchange(seat)
        elif name == "declare":
            side = seat % 2
            self._finish(side if self.points[side] >= 101 else 1 - side)
        elif name.startswith("sing "):
            self._sing(seat, name[-1])
        else:
            self._play(seat, name)

    # What a player may do.

    def _partner(self, seat):
        return (seat + 2) % 4 if self.rules.players == 4 else None

    def _announcers(self):
        """The seats of the side that won the trick, in the order in which they announce."""
        winner = self.last_trick_winner
        return [self._partner(winner), winner] if self.rules.players == 4 else [winner]

    def _winning(self):
        """The seat and the card that are winning the trick so far."""
        best = self.trick[0]
        for card in self.trick[1:]:
            if beats(card, best, self.trump):
                best = card
        return (self.leader + self.trick.index(best)) % self.rules.players, best

    def _playable(self, seat):
        hand = list(self.hands[seat])
        # The face-up card is drawn last, so cards remain for as long as it is there.
        if self.face_up is not None or not self.trick:
            return hand
        led = suit_of(self.trick[0])
        best_seat, best = self._winning()
        following = [card for card in hand if suit_of(card) == led]
        if best_seat == self._partner(seat):
            return following or hand
        if following and suit_of(best) == led:
            return [card for card in following if beats(card, best, self.trump)] or following
        if following:
            return following
        trumps = [card for card in hand if suit_of(card) == self.trump]
        return [card for card in trumps if beats(card, best, self.trump)] or hand

    def _singable(self, seat):
        """The suits that `seat` may sing, the 40 first, as `auto_announce` wants them."""
        if seat in self.singers and not self.rules.many_cantes:
            return []
        suits = [self.trump] + [suit for suit in SUITS if suit != self.trump]
        held = [suit for suit in suits if all(c in self.hands[seat] for c in pair_of(suit))]
        return [suit for suit in held if suit not in self.sung]

    def _exchange_card(self):
        return f"9{self.trump}" if self.rules.deck == 48 else f"7{self.trump}"

    def _face_up_is_exchangeable(self):
        """Looks at no hand, because whose turn it is must not betray a card."""
        if self.face_up is None or self.face_up == self._exchange_card():
            return False
        return self.rules.exchange_any or number_of(self.face_up) in POINTS

    def _can_exchange(self, seat):
        return self._face_up_is_exchangeable() and self._exchange_card() in self.hands[seat]

    # What happens.

    def _deal(self, cards, leader):
        players, size = self.rules.players, 2 if self.rules.deck == 8 else 6
        self.hands = [cards[size * seat : size * seat + size] for seat in range(players)]
        self.face_up = cards[size * players]
        self.stock = cards[size * players + 1 :]
        self.trump = suit_of(self.face_up)
        self.trick = []
        self.shown = set()
        self.sung = []  # suits, in this deal
        self.singers = []  # seats, since the latest trick
        self.interrupted = None  # the hidden 20's suit and the phase to go back to
        self.leader = leader
        # Not "lead": nobody announces before a deal's first trick.
        self.phase, self.to_move = "play", leader

    def _exchange(self, seat):
        self.hands[seat].remove(self._exchange_card())
        self.hands[seat].append(self.face_up)
        self.shown.add(self.face_up)
        self.face_up = self._exchange_card()

    def _sing(self, seat, suit):
        self.sung.append(suit)
        self.singers.append(seat)
        self.cante_points[seat % 2] += 40 if suit == self.trump else 20
        hidden = suit != self.trump and self.face_up is None and not self.rules.open_cantes
        if not hidden:
            self.shown.update(pair_of(suit))
        if self._wins_at_once(seat % 2):
            self._finish(seat % 2)
        elif hidden and self.rules.players == 4 and not self.rules.auto_announce:
            self.interrupted = (suit, self.phase)
            self.phase, self.to_move = "ask", self._partner(seat)

    def _play(self, seat, card):
        self.hands[seat].remove(card)
        self.trick.append(card)
        if len(self.trick) < self.rules.players:
            self.phase, self.to_move = "play", (seat + 1) % self.rules.players
        else:
            self._end_trick()

    def _end_trick(self):
        seat, _ = self._winning()
        side = seat % 2
        self.trick_points[side] += sum(POINTS.get(number_of(card), 0) for card in self.trick)
        self.last_trick_winner = self.leader = seat
        self.trick = []
        self.singers = []
        if not self.hands[seat]:
            self.trick_points[side] += 10
            self._end_deal()
        elif self._wins_at_once(side):
            self._finish(side)
        elif len(self.stock) + 1 == self.rules.players and self._face_up_is_exchangeable():
            self._last_call()
        else:
            self._draw_and_announce()

    def _last_call(self):
        if not self.rules.auto_announce:
            self.phase, self.to_move = "last call", self._announcers()[0]
            return
        for seat in self._announcers():
            if self._can_exchange(seat):
                self._exchange(seat)
        self._draw_and_announce()

    def _draw_and_announce(self):
        winner = self.last_trick_winner
        for offset in range(self.rules.players):
            hand = self.hands[(winner + offset) % self.rules.players]
            if self.stock:
                hand.append(self.stock.pop(0))
            elif self.face_up is not None:
                hand.append(self.face_up)
                self.shown.add(self.face_up)
                self.face_up = None

        self.phase, self.to_move = "lead", winner
        if self.rules.auto_announce:
            self._announce_automatically()
        elif self.rules.players == 4:
            self.phase, self.to_move = "partner", self._partner(winner)

    def _announce_automatically(self):
        for seat in self._announcers():
            if self._can_exchange(seat):
                self._exchange(seat)
            while self._singable(seat):
                self._sing(seat, self._singable(seat)[0])
                if self.winner is not None:  # by `auto_declare`, which leaves the rest unsaid
                    return

    def _wins_at_once(self, side):
        return self.vuelta and self.rules.auto_declare and self.points[side] >= 101

    def _end_deal(self):
        reached = [side for side in (0, 1) if self.points[side] >= 101]
        with_thirty = [side for side in (0, 1) if self.trick_points[side] >= 30]
        if self.rules.deck == 8:
            ours, theirs = self.points
            self._finish(self.last_trick_winner if ours == theirs else 0 if ours > theirs else 1)
        elif not reached:  # only after the first deal, as two deals hold 260 points
            self.vuelta = True
            self._deal(self.deals[1], (self.last_trick_winner + 1) % self.rules.players)
        elif len(reached) == 1:
            self._finish(reached[0])
        elif not self.vuelta and len(with_thirty) == 1:
            self._finish(with_thirty[0])
        else:
            self._finish(self.last_trick_winner % 2)

    def _finish(self, side):
        self.winner = side
        self.phase, self.to_move = "over", None


class ReferenceMatch:
    """Only the score of a match: the caller deals and plays the hands."""

    def __init__(self, rules):
        self.rules = rules
        self.garras = [0, 0]
        self.cotos = [0, 0]
        self.winner = None

    def record(self, game):
        """Score a finished hand, and return the seat that leads the next one."""
        if game.winner is None or self.winner is not None:
            raise ValueError("only a finished hand of an unfinished match can be recorded")
        side = game.winner
        self.garras[side] += 1
        if self.garras[side] == self.rules.garras:
            self.garras = [0, 0]
            self.cotos[side] += 1
            if self.cotos[side] == self.rules.cotos:
                self.winner = side
        return (game.last_trick_winner + 1) % self.rules.players
