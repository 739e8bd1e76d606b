"""The Spanish deck, put together from the drawings in art/."""

import re
from functools import cache
from pathlib import Path
from string import Template

from guinote_env.engine.cards import CABALLO, RANKS, REY, SOTA
from guinote_env.pictures.digits import number_svg
from guinote_env.text.names import CARD_NAMES, SUIT_NAMES

WIDTH, HEIGHT = 200, 310
BACK = "back"
COLOURS = {
    "ink": "#2b2118",
    "paper": "#fffcf2",
    "gold": "#efb92e",
    "straw": "#fbe38e",
    "bronze": "#a8730f",
    "orange": "#e2862a",
    "red": "#c62f2a",
    "blue": "#2f66b3",
    "steel": "#cfe3f5",
    "green": "#35843f",
    "leaf": "#93c454",
    "skin": "#f8d7b5",
    "leather": "#6d4122",
    "ground": "#e6dcbc",
}
BACK_COLOUR = "#8f1f27"

_ART = Path(__file__).with_name("art")
_PEN = (
    f'stroke="{COLOURS["ink"]}" stroke-width="1.7" stroke-linejoin="round" stroke-linecap="round"'
)
_ROLES = ("main", "second", "trim", "hair", "beard", "horse", "shade", "mane")
_COSTUMES = {
    "oros": ("gold", "blue", "red", "#7a4a21", "#f1ede4", "#ffffff", "#d9d5cc", "#c9a15a"),
    "copas": ("red", "green", "gold", "#d9a441", "#b9773a", "#c98a4b", "#a56a33", "#4a2f1a"),
    "espadas": ("blue", "red", "gold", "#3a2a20", "#cfcfd2", "#d5d9df", "#aab0ba", "#4d525c"),
    "bastos": ("green", "orange", "straw", "#a4481e", "#8a6a4a", "#ecd3a0", "#cdb07a", "#7a4a21"),
}
_INDEX_COLOURS = {"oros": "#94620a", "copas": "#b32722", "espadas": "#22539a", "bastos": "#276b30"}
_FIGURES = {SOTA: "sota", CABALLO: "caballo", REY: "rey"}
# How each suit sits in a figure's raised hand.
_HELD = {
    "oros": "translate(152 93) scale(.92)",
    "copas": "translate(152 91) scale(.9)",
    "espadas": "translate(155 84) rotate(4) scale(.95)",
    "bastos": "translate(156 82) rotate(5) scale(.92)",
}


def _grid(xs: tuple[int, ...], ys: tuple[int, ...]) -> list[tuple[int, int, int]]:
    return [(x, y, 0) for x in xs for y in ys]


def _facing(xs: tuple[int, ...], y: int) -> list[tuple[int, int, int]]:
    return [place for x in xs for place in ((x, -y, 0), (-x, y, 180))]


# By number: the pips' size, and each one's place from the middle of the card and its turn.
_ROUND_PIPS = {
    2: (1.45, _grid((0,), (-60, 60))),
    3: (1.1, [(34, -88, 0), (0, 0, 0), (-34, 88, 0)]),
    4: (1.0, _grid((-33, 33), (-52, 52))),
    5: (0.9, [*_grid((-33, 33), (-70, 70)), (0, 0, 0)]),
    6: (0.86, _grid((-29, 29), (-76, 0, 76))),
    7: (0.78, [*_grid((-27, 27), (-94, 28, 94)), (0, -33, 0)]),
    8: (0.78, _grid((-27, 27), (-96, -32, 32, 96))),
    9: (0.7, [*_grid((-27, 27), (-104, -48, 48, 104)), (0, 0, 0)]),
}
_LONG_PIPS = {
    2: (1.6, [(-28, 20, 0), (28, -20, 180)]),
    3: (1.6, [(0, 2, -31), (0, 2, 31), (0, -8, 180)]),
    4: (1.0, _facing((-22, 32), 65)),
    5: (0.88, [*_facing((-22, 32), 74), (0, 0, 90)]),
    6: (0.88, _facing((-28, 13, 54), 64)),
    7: (0.85, [*_facing((-28, 13, 54), 74), (0, 0, 90)]),
    8: (0.74, _facing((-34, -2, 30, 62), 60)),
    9: (0.74, [*_facing((-34, -2, 30, 62), 70), (0, 0, 90)]),
}


def _drawing(name: str, **fillings: str) -> str:
    lines = (_ART / f"{name}.svg").read_text("utf-8").splitlines()[2:-1]
    return Template("".join(lines)).substitute(COLOURS | fillings)


def _use(part: str, transform: str) -> str:
    return f'<use href="#g-{part}" transform="{transform}"/>'


def _frame(breaks: int) -> str:
    """La pinta: the suit shows in the breaks at the top and bottom, from none in oros to three."""
    edge, gap = 12, 13
    length = (WIDTH - 2 * edge - breaks * gap) / (breaks + 1)
    lines = [f"M{x} {edge}V{HEIGHT - edge}" for x in (edge, WIDTH - edge)]
    lines += [
        f"M{edge + piece * (length + gap):g} {y}h{length:g}"
        for y in (edge, HEIGHT - edge)
        for piece in range(breaks + 1)
    ]
    return f'<path d="{"".join(lines)}" fill="none" stroke-width="2"/>'


def _index(suit: str, number: int) -> str:
    """In two corners. With its small pip it names the card in a fanned hand."""
    colour, shift = _INDEX_COLOURS[suit], 7 * (number > 9)
    corner = number_svg(str(number), 29 + shift, 33, 25, colour)
    corner += _use(suit, f"translate(27 66) scale({0.32 if suit in SUIT_NAMES[:2] else 0.28})")
    opposite = number_svg(str(number), 24 + 0.7 * shift, 26, 16, colour)
    return f'<g class="index">{corner}</g><g transform="rotate(180 100 155)">{opposite}</g>'


def _middle(suit: str, number: int) -> str:
    is_round = suit in SUIT_NAMES[:2]
    if number in _FIGURES:
        costume = (COLOURS.get(colour, colour) for colour in _COSTUMES[suit])
        fillings = dict(zip(_ROLES, costume, strict=True))
        figure = _drawing(_FIGURES[number], emblem=_use(suit, _HELD[suit]), **fillings)
        return f'<g transform="translate(2 -1) scale(.98)">{figure}</g>'
    if number == 1:
        parts = _use("laurel", "scale(.95 1)") + _use("laurel", "scale(-.95 1)") + _drawing("bow")
        if is_round:
            parts += _use("crown", "translate(0 -78)") + _use(suit, "translate(0 10) scale(1.7)")
        else:
            parts += _use(suit, "translate(0 -22) scale(1.8)")
    else:
        size, places = (_ROUND_PIPS if is_round else _LONG_PIPS)[number]
        parts = "".join(
            _use(suit, f"translate({x} {y}) rotate({turn}) scale({size})") for x, y, turn in places
        )
    return f'<g transform="translate(100 155)">{parts}</g>'


@cache
def _definition(name: str) -> str:
    blank = (
        f'<rect x="1" y="1" width="{WIDTH - 2}" height="{HEIGHT - 2}" rx="13"'
        f' fill="{COLOURS["paper"]}" stroke="#b5ab94"/>'
    )
    if name in CARD_NAMES:
        breaks, rank = divmod(CARD_NAMES.index(name), RANKS)
        suit = SUIT_NAMES[breaks]
        content = blank + _frame(breaks) + _middle(suit, rank + 1) + _index(suit, rank + 1)
    else:
        content = (blank if name == BACK else "") + _drawing(name)
    return f'<g id="g-{name}" {_PEN}>{content}</g>'


def definitions(markup: str) -> str:
    """The <defs> of every card and part that `markup` uses, and of no other."""
    needed: dict[str, str] = {}
    waiting = [markup]
    while waiting:
        for name in re.findall(r'<use href="#g-(\w+)"', waiting.pop()):
            if name not in needed:
                needed[name] = _definition(name)
                waiting.append(needed[name])
    return f"<defs>{''.join(needed.values())}</defs>"


def card_svg(card: str, x: float, y: float, width: float, turn: float = 0) -> str:
    """A card, or the `BACK`, centred on (x, y). It needs its `definitions`."""
    turned = f" rotate({turn:g})" if turn else ""
    place = f"translate({x:g} {y:g}){turned} scale({width / WIDTH:g})"
    return _use(card, f"{place} translate({-WIDTH // 2} {-HEIGHT // 2})")


def pip_svg(suit: int, x: float, y: float, height: float) -> str:
    return _use(
        SUIT_NAMES[suit], f"translate({x:g} {y:g}) scale({height / (70, 120)[suit // 2]:g})"
    )
