"""Numbers drawn as strokes, so that a picture looks the same whatever fonts there are."""

ADVANCE, HEIGHT = 15, 20
_STROKES = {
    "0": "M6 0C-1.5 0-1.5 20 6 20S13.5 0 6 0Z",
    "1": "M2.5 4 7.5 0V20",
    "2": "M1 4.5C2-2 12-1.5 11 6 10.5 10 4 14 1 20H11.5",
    "3": "M1 2.5C6-3 16 3 5.5 9 15 10 12 24 .5 18",
    "4": "M9 20V0L0 14H12",
    "5": "M10.5 0H2.5L1.5 9C15 3 14.5 25 .5 18.5",
    "6": "M9.5 .5C3-1 .5 7 .7 13 1 22.5 11.5 22 11.5 13.5 11.5 7 3 6 .8 12",
    "7": "M.5 0H11.5Q6 9 4.5 20",
    "8": "M6 9C-1 7 0 0 6 0S13 7 6 9C-2.5 11.5-.5 20 6 20S14.5 11.5 6 9Z",
    "9": "M2.5 19.5C9 21 11.5 13 11.3 7 11-2.5 .5-2 .5 6.5 .5 13 9 14 11.2 8",
    "%": "M13 1 3 19M3 1a2.2 3 0 1 0 .1 0ZM13 13a2.2 3 0 1 0 .1 0Z",
}


def number_svg(text: str, x: float, y: float, height: float, colour: str) -> str:
    """Digits and %, centred on (x, y)."""
    strokes = "".join(
        f'<path transform="translate({ADVANCE * place})" d="{_STROKES[digit]}"/>'
        for place, digit in enumerate(text)
    )
    left = (ADVANCE * len(text) - 3) / 2
    return (
        f'<g transform="translate({x:g} {y:g}) scale({height / HEIGHT:g})'
        f' translate({-left:g} {-HEIGHT / 2:g})" fill="none" stroke="{colour}" stroke-width="3.2"'
        f' stroke-linecap="round" stroke-linejoin="round">{strokes}</g>'
    )
