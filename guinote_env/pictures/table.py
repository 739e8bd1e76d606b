"""A position, seen from above."""

from collections.abc import Mapping, Sequence
from html import escape

from guinote_env.engine.cards import hand_size
from guinote_env.engine.state import NONE, State, States
from guinote_env.pictures.deck import BACK, COLOURS, card_svg, pip_svg
from guinote_env.pictures.digits import number_svg
from guinote_env.pictures.picture import Drawing
from guinote_env.text.names import CARD_NAMES, names_in, spoken

WIDTH, HEIGHT = 720, 480
SIDE_COLOURS = ("#2f66b3", "#c9602a")
_CLOTH, _SHADOW = "#1f6446", "#174d36"
# By place, anticlockwise from the bottom: a hand's middle, the step to its next card, their width.
_HANDS = ((360, 408, 76, 0, 72), (660, 224, 0, 30, 54), (360, 56, 46, 0, 54), (60, 224, 0, 30, 54))
_BADGES = ((104, 408), (660, 372), (192, 56), (60, 76))
_TRICK = ((380, 266), (448, 216), (380, 166), (312, 216))


def table_svg(
    hand: States,
    open_seats: Sequence[int],
    *,
    score: tuple[Sequence[int], Sequence[int]] | None = None,
    shares: Mapping[str, float] | None = None,
    chosen: str | None = None,
) -> Drawing:
    """The first open seat sits at the bottom. `shares` label its actions; `chosen` marks one."""
    state, parts = hand[0], [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="{_CLOTH}"/>']
    players, shares = int(state["players"]), shares or {}
    places = [(seat - open_seats[0]) % players * (4 // players) for seat in range(players)]
    for seat, place in enumerate(places):
        cards = cards_of(state, seat, seat in open_seats)
        parts += _hand(cards, place, shares if place == 0 else {}, chosen)
        parts.append(_badge(seat, *_BADGES[place], is_mover=seat == state["mover"]))
    for order, card in enumerate(state["trick"][: state["trick_size"]]):
        place = places[(state["leader"] + order) % players]
        parts.append(card_svg(CARD_NAMES[card], *_TRICK[place], 62))
    parts += [*_stock(state), *_points(state, score), *_announcements(shares, chosen)]
    return Drawing(WIDTH, HEIGHT, "".join(parts))


def cards_of(state: State, seat: int, is_open: bool) -> list[str]:
    held = int(state["hands"][seat])
    if is_open:
        return names_in(held)
    played = int(state["played"][seat]).bit_count()
    drawn = (int(state["deck"]) - int(state["stock"])) // int(state["players"])
    shown = names_in(held & int(state["shown"]))
    return [BACK] * (min(hand_size(int(state["deck"])), drawn - played) - len(shown)) + shown


def _hand(
    cards: Sequence[str], place: int, shares: Mapping[str, float], chosen: str | None
) -> list[str]:
    middle_x, middle_y, step_x, step_y, width = _HANDS[place]
    parts = []
    for index, card in enumerate(cards):
        offset = index - (len(cards) - 1) / 2
        x, y = middle_x + offset * step_x, middle_y + offset * step_y
        if card == chosen:
            parts.append(_box(x, y, width + 7, 1.55 * width + 7, COLOURS["gold"]))
        parts.append(card_svg(card, x, y, width))
        if card in shares:
            parts.append(_box(x, y - 71, 56, 22, _fill(shares, card)))
            parts.append(number_svg(f"{shares[card]:.0%}", x, y - 71, 13, COLOURS["ink"]))
    return parts


def _fill(shares: Mapping[str, float], action: str) -> str:
    return COLOURS["gold" if shares[action] == max(shares.values()) else "paper"]


def _box(x: float, y: float, width: float, height: float, fill: str) -> str:
    return (
        f'<rect x="{x - width / 2:g}" y="{y - height / 2:g}" width="{width:g}" height="{height:g}"'
        f' rx="7" fill="{fill}"/>'
    )


def _badge(seat: int, x: int, y: int, *, is_mover: bool) -> str:
    ring = f'stroke="{COLOURS["gold"] if is_mover else _SHADOW}" stroke-width="4"'
    circle = f'<circle cx="{x}" cy="{y}" r="16" fill="{SIDE_COLOURS[seat % 2]}" {ring}/>'
    return circle + number_svg(str(seat), x, y, 14, "#fff")


def _stock(state: State) -> list[str]:
    if state["face_up"] == NONE:
        disc = f'<circle cx="170" cy="216" r="32" fill="{COLOURS["paper"]}" opacity=".85"/>'
        return [disc, pip_svg(int(state["trump"]), 170, 216, 52)]
    return [
        card_svg(CARD_NAMES[state["face_up"]], 198, 216, 58, turn=90),
        *(card_svg(BACK, 150 - shift, 216 - shift, 58) for shift in (0, 2, 4)),
        _box(146, 278, 36, 22, _SHADOW),
        number_svg(str(state["stock"]), 146, 278, 12, "#fff"),
    ]


def _points(state: State, score: tuple[Sequence[int], Sequence[int]] | None) -> list[str]:
    """A row for each side: its points, then in a match its garras and cotos."""
    parts = []
    for side, y in enumerate((28, 62)):
        if side == state["winner"]:
            parts.append(_box(574, y, 70, 34, COLOURS["gold"]))
        parts.append(_box(574, y, 64, 28, SIDE_COLOURS[side]))
        parts.append(number_svg(str(state["points"][side]), 574, y, 16, "#fff"))
        for x, counts in zip((634, 680), score or (), strict=False):
            parts += [_box(x, y, 40, 28, _SHADOW), number_svg(str(counts[side]), x, y, 13, "#fff")]
    return parts


def _announcements(shares: Mapping[str, float], chosen: str | None) -> list[str]:
    parts = []
    for index, action in enumerate(name for name in shares if name not in CARD_NAMES):
        y = 300 - 28 * index
        if action == chosen:
            parts.append(_box(556, y, 140, 28, COLOURS["orange"]))
        parts += [
            _box(556, y, 134, 22, _fill(shares, action)),
            f'<text x="556" y="{y + 4}" font-size="12" text-anchor="middle">'
            f"{escape(spoken(action))} {shares[action]:.0%}</text>",
        ]
    return parts
