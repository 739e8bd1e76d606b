"""Reviews as one HTML page that needs no other file."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from string import Template
from typing import Protocol

from guinote_agents.analysis.graph import chance_graph
from guinote_agents.analysis.verdicts import MARKS, HandReview, Verdict
from guinote_env import Record
from guinote_env.lowlevel import drawing_of
from guinote_env.pictures.deck import definitions
from guinote_env.support.errors import printable
from guinote_env.support.files import Where, atomic_writer, check_writable, typed_path
from guinote_env.text.names import spoken

BYTES_PER_DECISION = 8_600  # of the page, about
_PAGE = Path(__file__).with_name("report.html")


class Reportable(Protocol):
    """What a report reads of a `Review`, whose module imports this one."""

    @property
    def record(self) -> Record: ...
    @property
    def hands(self) -> tuple[HandReview, ...]: ...
    @property
    def policy(self) -> str: ...
    @property
    def worlds(self) -> int: ...
    def marks(self) -> dict[int, dict[str, int]]: ...


def check_report_path(where: Where) -> Path:
    path = typed_path(where)
    check_writable(path, ".html", ".htm")
    return path


def write_report(where: Where, reviews: Iterable[Reportable]) -> None:
    """It holds one review at a time, so they may be made as they are asked for."""
    opening, closing = map(Template, _PAGE.read_text("utf-8").split("$reviews"))
    pictured: set[str] = set()
    with atomic_writer(check_report_path(where)) as write:
        for number, review in enumerate(reviews):
            if not number:
                write(opening.substitute(method=_text(_method(review))).encode())
            for markup in _review(review):
                pictured.update(re.findall(r'<use href="#[\w-]+"', markup))
                write(markup.encode())
        write(closing.substitute(definitions=definitions("".join(sorted(pictured)))).encode())


def _method(review: Reportable) -> str:
    return (
        f"Each action was played out by {review.policy} in {review.worlds:,} worlds that agree with"
        " what its seat knew. A figure on a card is that side's chance of winning the hand, and ±"
        " gives its 95% interval. The framed card was played."
    )


def _text(value: object) -> str:
    return escape(printable(str(value)))


def _row(cells: Iterable[object], tag: str = "td", style: str = "") -> str:
    return f'<tr class="{style}">{"".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells)}</tr>'


def _review(review: Reportable) -> Iterator[str]:
    players = review.record.players
    sides = " against ".join(" and ".join(dict.fromkeys(players[side::2])) for side in (0, 1))
    rows = [_row(["player", "seat", "side", "decisions", *MARKS], "th")]
    for seat, counts in review.marks().items():
        rows.append(_row([players[seat], seat, seat % 2, *counts.values()]))
    yield f"<h2>{_text(sides)}</h2><table>{''.join(rows)}</table>"
    for number, hand in enumerate(review.hands, 1):
        yield f"{_hand(number, hand)}\n"


def _hand(number: int, hand: HandReview) -> str:
    return (
        f"<section><h3>Hand {number}: {hand.outcome}</h3>{chance_graph(hand).element()}"
        f"<p>For side {hand.side}, in points of chance: {hand.account}.</p>"
        + "\n".join(map(_verdict, hand.verdicts))
        + "</section>"
    )


def _verdict(verdict: Verdict) -> str:
    rows = [_row(["action", "chance", "loss", "policy plays it"], "th")]
    for action, each in sorted(verdict.appraisal.options.items(), key=lambda pair: pair[1].loss):
        loss = f"{100 * each.loss:z.0f} ± {100 * each.loss_margin:.0f}"
        cells = [spoken(action), f"{each.chance:.0%} ± {100 * each.margin:.0f}"]
        cells += ["best" if action == verdict.appraisal.best else loss, f"{each.probability:.0%}"]
        rows.append(_row(cells, style="played" if action == verdict.action else ""))
    picture = drawing_of(verdict.draw()).element(with_definitions=False)
    opening = f'<details class="{verdict.mark}" open>' if verdict.mark else "<details>"
    return (
        f"{opening}<summary>{_text(verdict)}</summary>"
        f"<div>{picture}<table>{''.join(rows)}</table></div></details>"
    )
