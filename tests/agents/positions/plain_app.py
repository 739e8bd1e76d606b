"""An app with an engine of its own, whose rules differ a little, and which keeps no history."""

import random

from guinote_env import Rules
from tests.reference import ReferenceGame, deck_of


class App(ReferenceGame):
    def position(self):
        """The required keys and the cantes."""
        seat, players = self.to_move, self.rules.players
        out = {self.face_up, *self.stock, *self.trick, *(c for hand in self.hands for c in hand)}
        return {
            "players": players,
            "deck": self.rules.deck,
            "trump": self.trump,
            "face_up": self.face_up,
            "hand": list(self.hands[seat]),
            "trick": list(self.trick),
            "played": [card for card in self.deals[self.vuelta] if card not in out],
            "points": [self.points[seat % 2], self.points[1 - seat % 2]],
            "legal": self.legal_actions(),
            "cantes": [
                {"place": (singer - seat) % players, "suit": suit}
                | {"hidden": not self.shown >= {f"10{suit}", f"12{suit}"}}
                for singer, suit in self.cantes
            ],
        }

    def _deal(self, cards, leader):
        self.cantes = []
        super()._deal(cards, leader)

    def _sing(self, seat, suit):
        self.cantes.append((seat, suit))
        super()._sing(seat, suit)


class WinnerLeadsTheVuelta(App):
    def _deal(self, cards, leader):
        super()._deal(cards, self.last_trick_winner if self.vuelta else leader)


class SingsBeforeTheDraw(App):
    waiting = ()  # the seats that have still to announce before the draw
    has_drawn = False

    def apply(self, name):
        if not self.waiting or name != "pass":
            return super().apply(name)
        self.waiting = self.waiting[1:]
        if self.waiting:
            self.to_move = self.waiting[0]
        else:
            super()._draw_and_announce()
            self.has_drawn = True

    def _draw_and_announce(self):
        self.has_drawn = False
        if self.face_up is None:
            return super()._draw_and_announce()
        self.waiting = self._announcers()
        self.phase, self.to_move = "partner", self.waiting[0]

    def _last_call(self):
        self._draw_and_announce()

    def _singable(self, seat):
        return [] if self.has_drawn else super()._singable(seat)


def play_hands(app, players, hands, choose):
    """Side 0 asks `choose`, and side 1 plays at random. Gives its turns and its wins."""
    rng, turns, won = random.Random(0), [], 0
    for hand in range(hands):
        game = app(Rules(players=players), [rng.sample(deck_of(40), 40) for _ in "12"], hand % 2)
        while game.to_move is not None:
            if game.to_move % 2:
                action = rng.choice([each for each in game.legal_actions() if each != "declare"])
            else:
                turns.append((position := game.position(), action := choose(position)))
            game.apply(action)
        won += game.winner == 0
    return turns, won
