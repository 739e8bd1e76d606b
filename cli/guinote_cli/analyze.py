"""`guinote analyze`"""

import json
import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from guinote_cli.options import Workers
from guinote_cli.progress import Bar, working
from guinote_cli.terminal import Language

if TYPE_CHECKING:
    from guinote_agents import Review
    from guinote_env import Record

_USUAL_RECORDS, _MAX_RECORDS = 10, 1000
_LARGE_PAGE = 50_000_000


def analyze(
    records: Annotated[Path, typer.Argument(help="A file of game records.")],
    html: Annotated[Path | None, typer.Option(help="Also write a report, as .html.")] = None,
    seat: Annotated[int | None, typer.Option(help="Review only this seat.")] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Review only him, and total what he loses.")
    ] = None,
    skip: Annotated[int, typer.Option(help="Records to pass over first.")] = 0,
    limit: Annotated[
        int | None,
        typer.Option(help="The most records to review.", show_default="10, or 1000 with --player"),
    ] = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Go on past bad lines.")] = False,
    policy: Annotated[str, typer.Option(help="Or a policy file, run or module:Class.")] = "policy",
    worlds: Annotated[int, typer.Option(help="In which each action is tried.")] = 300,
    seed: Annotated[int, typer.Option(help="Decides those worlds.")] = 0,
    language: Language = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print an object a record.")] = False,
    workers: Workers = None,
) -> None:
    """Review recorded games: each action's chance of winning, the mistakes, and the luck."""
    from guinote_agents.analysis.report import check_report_path, write_report
    from guinote_agents.analysis.reviewing import choices_in, review, review_into
    from guinote_agents.analysis.totals import Totals, seats_of
    from guinote_agents.specs import policy_from
    from guinote_env import GuinoteError
    from guinote_env.support.errors import whole_number
    from guinote_env.text.language import speaking, tr

    def reviews(bar: Bar) -> Iterator["Review"]:
        options: dict[str, Any] = {"policy": judge, "worlds": worlds, "seed": seed}
        options |= {"workers": workers, "progress": bar}
        for number, record in chosen:
            if totals is None:
                found = [review(record, seat, **options)]
            else:
                found = review_into(totals, number, record, **options)
            for each in found:
                title = tr("Record {number}", number=number + 1)
                bar.print(json.dumps(each.to_dict()) if as_json else f"{title}\n{each}\n")
                yield each

    with speaking(language or ("en" if as_json else None)):
        if player is not None and seat is not None:
            raise GuinoteError(tr("give --player or --seat, not both"))
        if html:
            check_report_path(html)
        usual = _USUAL_RECORDS if player is None else _MAX_RECORDS
        limit = whole_number("limit", usual if limit is None else limit, 1, _MAX_RECORDS)
        chosen = _chosen(records, player, whole_number("skip", skip, 0, 10**9), limit, skip_bad)
        judge = policy_from(policy)  # once, since a run may still be training
        totals = None if player is None else Totals(player)
        decisions = sum(
            len(choices_in(record, each))
            for _, record in chosen
            for each in ([seat] if player is None else seats_of(player, record))
        )
        if html:
            _warn_of_size(decisions)
        with working(decisions, tr("reviewing")) as bar:
            if html:
                write_report(html, reviews(bar), totals)
            else:
                deque(reviews(bar), maxlen=0)
        if totals is not None:
            print(json.dumps(totals.to_dict()) if as_json else totals)
        if html:
            _note(tr("Wrote {path}.", path=html))
        if len(chosen) == limit:
            message = "That is the --limit. For any more records, add --skip {skip}."
            _note(tr(message, skip=skip + limit))


def _chosen(
    path: Path, player: str | None, skip: int, limit: int, skip_bad: bool
) -> list[tuple[int, "Record"]]:
    """With their places in the file. `skip` and `limit` count only the player's."""
    from guinote_agents.analysis.reviewing import records_of
    from guinote_env import GuinoteError, read_records
    from guinote_env.text.language import tr

    def note_skipped(fault: Exception) -> None:
        _note(tr("skipped {fault}", fault=fault))

    found = read_records(path, note_skipped if skip_bad else None)
    numbered = enumerate(found) if player is None else records_of(player, found)
    if chosen := list(islice(numbered, skip, skip + limit)):
        return chosen
    if skip:
        raise GuinoteError(tr("{path} has no records after the first {skip}", path=path, skip=skip))
    raise GuinoteError(tr("{path} has no records", path=path))


def _warn_of_size(decisions: int) -> None:
    from guinote_agents.analysis.report import BYTES_PER_DECISION
    from guinote_env.support.memory import in_words
    from guinote_env.text.language import tr

    if (size := decisions * BYTES_PER_DECISION) > _LARGE_PAGE:
        message = (
            "The report will be about {size}, which a browser opens slowly if at all."
            " --limit and --skip make smaller ones."
        )
        _note(tr(message, size=in_words(size)))


def _note(text: str) -> None:
    print(text, file=sys.stderr)
