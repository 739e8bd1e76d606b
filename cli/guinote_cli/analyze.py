"""`guinote analyze`"""

import json
import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guinote_cli.options import Workers
from guinote_cli.progress import Bar, working

if TYPE_CHECKING:
    from guinote_agents import Review

_MAX_RECORDS = 1000
_LARGE_PAGE = 50_000_000


def analyze(
    records: Annotated[Path, typer.Argument(help="A file of game records.")],
    html: Annotated[Path | None, typer.Option(help="Also write a report, as .html.")] = None,
    seat: Annotated[int | None, typer.Option(help="Review only this seat.")] = None,
    skip: Annotated[int, typer.Option(help="Records to pass over first.")] = 0,
    limit: Annotated[int, typer.Option(help="The most records to review.")] = 10,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Go on past bad lines.")] = False,
    policy: Annotated[str, typer.Option(help="Or a policy file, run or module:Class.")] = "policy",
    worlds: Annotated[int, typer.Option(help="In which each action is tried.")] = 300,
    seed: Annotated[int, typer.Option(help="Decides those worlds.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print an object a record.")] = False,
    workers: Workers = None,
) -> None:
    """Review recorded games: each action's chance of winning, the mistakes, and the luck."""
    from guinote_agents.analysis.report import BYTES_PER_DECISION, check_report_path, write_report
    from guinote_agents.analysis.reviewing import choices_in, review
    from guinote_agents.specs import policy_from
    from guinote_env import GuinoteError, read_records
    from guinote_env.support.errors import whole_number
    from guinote_env.support.memory import in_words

    if html:
        check_report_path(html)
    skip, limit = (
        whole_number("skip", skip, 0, 10**9),
        whole_number("limit", limit, 1, _MAX_RECORDS),
    )
    found = read_records(records, _note_skipped if skip_bad else None)
    chosen = list(islice(found, skip, skip + limit))
    if not chosen:
        raise GuinoteError(f"{records} has no records{f' after the first {skip}' if skip else ''}")
    judge = policy_from(policy)  # once, since a run may still be training
    decisions = sum(len(choices_in(each, seat)) for each in chosen)
    if html and (size := decisions * BYTES_PER_DECISION) > _LARGE_PAGE:
        print(
            f"The report will be about {in_words(size)}, which a browser opens slowly if at all."
            " --limit and --skip make smaller ones.",
            file=sys.stderr,
        )

    def reviews(bar: Bar) -> Iterator["Review"]:
        for number, record in enumerate(chosen, skip + 1):
            each = review(
                record, seat, policy=judge, worlds=worlds, seed=seed, workers=workers, progress=bar
            )
            bar.print(json.dumps(each.to_dict()) if as_json else f"Record {number}\n{each}\n")
            yield each

    with working(decisions, "reviewing") as bar:
        if html:
            write_report(html, reviews(bar))
        else:
            deque(reviews(bar), maxlen=0)
    if html:
        print(f"Wrote {html}.", file=sys.stderr)
    if len(chosen) == limit:
        print(
            f"That is the --limit. For any more records, add --skip {skip + limit}.",
            file=sys.stderr,
        )


def _note_skipped(fault: Exception) -> None:
    print(f"skipped {fault}", file=sys.stderr)
