"""A hand's chance of winning, as a drawing."""

from html import escape

from guinote_agents.analysis.verdicts import HandReview, Verdict
from guinote_env.pictures.picture import Drawing
from guinote_env.text.language import tr

SEAT_COLOURS = ("#2f66b3", "#c9602a", "#62a5dd", "#e3a648")
_WIDTH, _HEIGHT = 720, 270
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 706, 34, 232
_MARK_SIZES = {None: 2.5, "inaccuracy": 4.5, "mistake": 6, "blunder": 8}


def _y(chance: float) -> float:
    return round(_BOTTOM - (_BOTTOM - _TOP) * min(1.0, max(0.0, chance)), 1)


def label(x: float, y: float, text: str, anchor: str = "middle", colour: str = "#555") -> str:
    return (
        f'<text x="{x}" y="{y}" font-size="11" text-anchor="{anchor}" fill="{colour}">{text}</text>'
    )


def chance_graph(hand: HandReview) -> Drawing:
    step = (_RIGHT - _LEFT) / (len(hand.verdicts) + 1)
    placed = [(round(_LEFT + step * at, 1), each) for at, each in enumerate(hand.verdicts, 1)]
    parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>']
    title = tr("Chance that side {side} wins, as judged by", side=hand.side)
    parts.append(label(_LEFT, 18, title, "start"))
    for chance in (0, 0.25, 0.5, 0.75, 1):
        colour = "#999" if chance == 0.5 else "#e5e5e5"
        parts.append(f'<path d="M{_LEFT} {_y(chance)}H{_RIGHT}" stroke="{colour}"/>')
        parts.append(label(_LEFT - 6, _y(chance) + 4, f"{chance:.0%}", "end"))
    parts += _trick_numbers(placed)
    for index, seat in enumerate(sorted({each.view.seat for each in hand.verdicts})):
        name = tr("seat {seat}", seat=seat)
        parts.append(label(320 + 80 * index, 18, f"● {name}", "start", SEAT_COLOURS[seat]))
        parts += _line([each for each in placed if each[1].view.seat == seat], hand.side)
    return Drawing(_WIDTH, _HEIGHT, "".join(parts))


def _trick_numbers(placed: list[tuple[float, Verdict]]) -> list[str]:
    parts, last, last_x = [label((_LEFT + _RIGHT) / 2, _HEIGHT - 6, tr("tricks"))], None, 0.0
    for x, verdict in placed:
        stage = verdict.view.vuelta, verdict.trick
        if last is not None and stage[0] != last[0]:
            parts.append(
                f'<path d="M{x - 4} {_TOP}V{_BOTTOM}" stroke="#999" stroke-dasharray="4"/>'
            )
            parts.append(label(x, _TOP + 12, "vuelta", "start"))
        if stage != last and x - last_x > 18:
            parts.append(label(x, _BOTTOM + 16, str(verdict.trick + 1)))
            last_x = x
        last = stage
    return parts


def _line(placed: list[tuple[float, Verdict]], side: int) -> list[str]:
    """With its margins as a band, and a stroke from the best action's chance at each mistake."""
    colour = SEAT_COLOURS[placed[0][1].view.seat]
    points = [(x, each.chance_of(side, each.action), each.played.margin) for x, each in placed]
    band = [f"{x},{_y(chance + margin)}" for x, chance, margin in points]
    band += [f"{x},{_y(chance - margin)}" for x, chance, margin in reversed(points)]
    line = " ".join(f"{x},{_y(chance)}" for x, chance, _ in points)
    parts = [
        f'<polygon points="{" ".join(band)}" fill="{colour}" opacity=".14"/>',
        f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="1.8"/>',
    ]
    for x, verdict in placed:
        y, ring = _y(verdict.chance_of(side, verdict.action)), ""
        if verdict.mark:
            ring = 'stroke="#b00020" stroke-width="2"'
            best = _y(verdict.chance_of(side, verdict.appraisal.best))
            parts.append(f'<path d="M{x} {best}V{y}" {ring}/>')
        parts.append(
            f'<circle cx="{x}" cy="{y}" r="{_MARK_SIZES[verdict.mark]}" fill="{colour}" {ring}>'
            f"<title>{escape(str(verdict))}</title></circle>"
        )
    return parts
