"""What the person reads. It is all made from his own view."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from guinote_env import Event, View
from guinote_env.text.language import tr
from guinote_env.text.names import CARD_NAMES, SUIT_LETTERS, SUIT_NAMES, spoken

HELP = """\
Type a card as you would say it: 1O, 1o, as de oros, Rey de Copas.
Announce with: sing copas, exchange, declare, ask, pass.
Also: hint, last (the last trick), save FILE, quit, help."""
_COLOURS = dict(zip(SUIT_LETTERS, ("yellow", "red", "bright_blue", "green"), strict=True))
_PLACES = {2: ("You", "Opponent"), 4: ("You", "Right", "Partner", "Left")}
# Of the person and of another seat, since Spanish verbs differ. The card follows a final space.
_DEEDS = {
    "play": ("You played ", "{who} played "),
    "trick": ("You won the trick.", "{who} won the trick."),
    "draw": ("You drew ", "{who} drew "),
    "exchange": ("You exchanged, and took ", "{who} exchanged, and took "),
    "sing": ("You sang in {suit}.", "{who} sang in {suit}."),
    "hidden 20": ("You sang a 20.", "{who} sang a 20."),
    "ask": ("You asked: the 20 is in {suit}.", "{who} asked: the 20 is in {suit}."),
    "declare": ("You declared.", "{who} declared."),
}


def _suit(letter: str) -> str:
    return SUIT_NAMES[SUIT_LETTERS.index(letter)]


def _cards(cards: Iterable[str], playable: Sequence[str] | None = None) -> Text:
    return Text(", ").join(
        Text(
            f"{spoken(card)} ({card})",
            _COLOURS[card[-1]] if playable is None or card in playable else "dim",
        )
        for card in cards
    )


class Screen:
    def __init__(self, seat: int, players: int) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._seat, self._players = seat, players

    def say(self, *parts: str | Text) -> None:
        self._console.print(Text.assemble(*parts))

    def who(self, seat: int) -> str:
        return tr(_PLACES[self._players][(seat - self._seat) % self._players])

    def ours_and_theirs(self, pair: Sequence[int]) -> str:
        return f"{pair[self._seat % 2]}-{pair[1 - self._seat % 2]}"

    def events(self, view: View, start: int) -> None:
        history = view.history
        for index in range(start, len(history)):
            is_dealt = any(each.kind == "deal" for each in history[max(0, index - 6) : index])
            if history[index].kind != "pass" and not is_dealt:
                self._event(history[index], is_vuelta=index > 0)

    def _event(self, event: Event, *, is_vuelta: bool) -> None:
        who = self.who(event.seat)
        card = _cards([event.card] if event.card else [])
        if event.kind == "deal":
            opening = tr("Nobody has won, so there is a vuelta. ") if is_vuelta else ""
            self.say("\n", opening, tr("Face up: "), card, tr(". First to lead: {who}.", who=who))
            return
        kind = "hidden 20" if event.kind == "sing" and not event.suit else event.kind
        suit = event.suit and _suit(event.suit)
        deed = tr(_DEEDS[kind][event.seat != self._seat], who=who, suit=suit)
        self.say(f"  {deed}", card if deed.endswith(" ") else "")

    def position(self, view: View) -> None:
        drawing = tr("{card} face up, {stock} to draw", card=view.face_up, stock=view.stock)
        self.say(
            "\n",
            tr(
                "Trumps {suit}, {stage}. Points {points}.",
                suit=_suit(view.trump),
                stage=drawing if view.stock else "arrastre",
                points=self.ours_and_theirs(view.points),
            ),
        )
        if view.trick:
            self.say(tr("Table: "), _cards(view.trick))
        legal = view.legal_actions
        self.say(tr("Hand:  "), _cards(view.hand, legal))
        if set(legal) != set(view.hand):
            choices = (each if each in CARD_NAMES else spoken(each) for each in legal)
            self.say(tr("You may: {choices}", choices=", ".join(choices)))

    def last_trick(self, view: View) -> None:
        history = view.history
        ends = [index for index, event in enumerate(history) if event.kind == "trick"]
        for event in history[ends[-1] - self._players : ends[-1] + 1] if ends else ():
            self._event(event, is_vuelta=False)
        if not ends:
            self.say(tr("No trick has been played in this hand."))
