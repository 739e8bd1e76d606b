"""A review as it is shown: as text, as JSON, and as one HTML page that needs no other file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from guinote_agents.analysis.graph import chance_graph
from guinote_agents.analysis.totals import Totals, cost_of, heading_of, tables_of
from guinote_agents.analysis.verdicts import MARKS, HandReview, Verdict
from guinote_agents.policy.tensor_file import release
from guinote_env import Picture, Record
from guinote_env.lowlevel import drawing_of
from guinote_env.pictures.deck import definitions
from guinote_env.support.errors import printable, whole_number
from guinote_env.support.files import Where, atomic_writer, check_writable, typed_path
from guinote_env.text.language import present_language, speaking, tr
from guinote_env.text.names import spoken

BYTES_PER_DECISION = 8_600  # of the page, about
_PAGE = Path(__file__).with_name("report.html")


@dataclass(frozen=True, eq=False)
class Review:
    """The result of `review`. `print` lists each seat's marks and each hand's mistakes.

    Attributes:
        record: The record that was reviewed.
        hands: The review of each hand. Its `verdicts` have each decision's `view`, `action`,
            `appraisal` and `mark`, and its `mistakes` are those with a mark.
        side: The side whose chances are shown: the reviewed seat's, or else 0.
        policy: The name of the policy that judged.
        worlds: How many guesses at the hidden cards were played out for a decision.
        seed: The seed of those guesses.
    """

    record: Record
    hands: tuple[HandReview, ...]
    side: int
    policy: str
    worlds: int
    seed: int

    def graph(self, hand: int = 0) -> Picture:
        """Draw the side's chance of winning through a hand, as each seat could judge it.

        Args:
            hand: The hand's place in the record, from 0.
        """
        reviewed = self.hands[whole_number("hand", hand, 0, len(self.hands) - 1)]
        return Picture(chance_graph(reviewed))

    def marks(self) -> dict[int, dict[str, int]]:
        """By seat, the counts of "decisions", and of "blunder", "mistake" and "inaccuracy"."""
        verdicts = [verdict for hand in self.hands for verdict in hand.verdicts]
        seats = Counter(each.view.seat for each in verdicts)
        marked = Counter((each.view.seat, each.mark) for each in verdicts)
        return {
            seat: {"decisions": seats[seat]} | {mark: marked[seat, mark] for mark in MARKS}
            for seat in sorted(seats)
        }

    def write_html(self, path: Where, language: str = "en") -> None:
        """Write the review as one web page.

        Args:
            path: The file to write, like "review.html".
            language: "en" or "es".
        """
        with speaking(language):
            write_report(path, [self])

    def to_dict(self) -> dict[str, Any]:
        """Every verdict, and all that is needed to repeat the review, ready for JSON."""
        fields = {name: getattr(self, name) for name in ("side", "policy", "worlds", "seed")}
        fields |= {"release": release(), "rules": asdict(self.record.rules)}
        hands = [hand.to_dict() for hand in self.hands]
        return fields | {"players": self.record.players, "hands": hands}

    def __str__(self) -> str:
        lines, names = [], names_shown(self.record)
        for seat, counts in self.marks().items():
            tally = ", ".join(f"{tr(name)} {count}" for name, count in counts.items())
            who = ", ".join(dict.fromkeys([tr("seat {seat}", seat=seat), names[seat]]))
            lines.append(f"{who}: {tally}")
        for number, hand in enumerate(self.hands, 1):
            title, account = hand.summary(number)
            lines += [title, f"  {account}"]
            lines += [f"  {line}" for verdict in hand.mistakes for line in verdict.lines()]
        return "\n".join(lines)


def check_report_path(where: Where) -> Path:
    path = typed_path(where)
    check_writable(path, ".html", ".htm")
    return path


def write_report(where: Where, reviews: Iterable[Review], totals: Totals | None = None) -> None:
    """It holds one review at a time, so they may be made as they are asked for.

    `totals` are read after the last of them.
    """
    opening, closing = map(Template, _PAGE.read_text("utf-8").split("$reviews"))
    pictured: set[str] = set()

    def add(parts: Iterable[str]) -> None:
        for markup in parts:
            pictured.update(re.findall(r'<use href="#[\w-]+"', markup))
            write(markup.encode())

    link = f'<p><a href="#totals">{tr("Go to the totals")}</a></p>' if totals else ""
    page = {"language": present_language(), "title": tr("Guiñote review"), "link": link}
    with atomic_writer(check_report_path(where)) as write:
        for number, review in enumerate(reviews):
            if not number:
                write(opening.substitute(page, method=_text(_method(review))).encode())
            add(_review(review))
        add(_totals(totals) if totals else ())
        write(closing.substitute(definitions=definitions("".join(sorted(pictured)))).encode())


def _method(review: Review) -> str:
    message = (
        "Each action was played out by {policy} in {worlds:,} worlds that agree with"
        " what its seat knew. A figure on a card is that side's chance of winning the hand, and ±"
        " gives its 95% interval. The framed card was played."
    )
    return tr(message, policy=review.policy, worlds=review.worlds)


def _text(value: object) -> str:
    return escape(printable(str(value)))


def _row(cells: Iterable[object], tag: str = "td", style: str = "") -> str:
    return f'<tr class="{style}">{"".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells)}</tr>'


def _totals(totals: Totals) -> Iterator[str]:
    yield f'<h2 id="totals">{_text(heading_of(totals))}</h2>'
    for heading, *rows in tables_of(totals):
        yield f"<table>{_row(heading, 'th')}{''.join(map(_row, rows))}</table>"
    if totals.costliest:
        yield f"<h3>{tr('The costliest hands')}</h3>"
    for hand in totals.costliest:
        yield f"<p>{_text(cost_of(hand))}</p>{_verdict(hand.worst)}\n"


def _review(review: Review) -> Iterator[str]:
    players = names_shown(review.record)
    first, second = (tr(" and ").join(dict.fromkeys(players[side::2])) for side in (0, 1))
    rows = [_row([tr("player"), tr("seat"), tr("side"), tr("decisions"), *map(tr, MARKS)], "th")]
    for seat, counts in review.marks().items():
        rows.append(_row([players[seat], seat, seat % 2, *counts.values()]))
    sides = tr("{first} against {second}", first=first, second=second)
    yield f"<h2>{_text(sides)}</h2><table>{''.join(rows)}</table>"
    for number, hand in enumerate(review.hands, 1):
        title, account = hand.summary(number)
        yield f"<section><h3>{title}</h3>{chance_graph(hand).element()}<p>{account}.</p>"
        yield "\n".join(map(_verdict, hand.verdicts)) + "</section>\n"


def names_shown(record: Record) -> list[str]:
    """A seat without a name is called by its number, in the present language."""
    return [
        tr("seat {seat}", seat=seat) if name == f"seat {seat}" else printable(name)
        for seat, name in enumerate(record.players)
    ]


def _verdict(verdict: Verdict) -> str:
    rows = [_row([tr("action"), tr("chance"), tr("loss"), tr("policy plays it")], "th")]
    for action, each in sorted(verdict.appraisal.options.items(), key=lambda pair: pair[1].loss):
        loss = f"{100 * each.loss:z.0f} ± {100 * each.loss_margin:.0f}"
        cells = [spoken(action), f"{each.chance:.0%} ± {100 * each.margin:.0f}"]
        cells += [
            tr("best") if action == verdict.appraisal.best else loss,
            f"{each.probability:.0%}",
        ]
        rows.append(_row(cells, style="played" if action == verdict.action else ""))
    picture = drawing_of(verdict.draw()).element(with_definitions=False)
    opening = f'<details class="{verdict.mark}" open>' if verdict.mark else "<details>"
    return (
        f"{opening}<summary>{_text(verdict)}</summary>{_reasons(verdict)}"
        f"<div>{picture}<table>{''.join(rows)}</table></div></details>"
    )


def _reasons(verdict: Verdict) -> str:
    opening = tr("With {best}, on average:", best=spoken(verdict.appraisal.best))
    items = "".join(f"<li>{_text(reason)}</li>" for reason in verdict.reasons)
    return items and f'<aside class="reasons">{opening}<ul>{items}</ul></aside>'
