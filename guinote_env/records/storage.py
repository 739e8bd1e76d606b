"""Files of records: a line of JSON for each, or written as a player does."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from guinote_env.records.decoding import TOO_LONG
from guinote_env.records.encoding import FORMAT, MAX_LINE_LENGTH
from guinote_env.records.notation.lines import BadLine, Line, grouped, stray_line
from guinote_env.records.notation.reading import read_written
from guinote_env.records.record import Record
from guinote_env.support.errors import GuinoteError, brief
from guinote_env.support.files import (
    Where,
    append_lines,
    atomic_writer,
    blaming,
    check_writable,
    sole_writer,
    text_lines,
    typed_path,
)
from guinote_env.support.unpacking import unpacked
from guinote_env.text.language import tr

Source: TypeAlias = Where | Record | Iterable[Record]


def read_records(
    path: Where, on_error: Callable[[GuinoteError], None] | None = None
) -> Iterator[Record]:
    """Read a file of records, one at a time.

    Args:
        path: A file with a record on each line.
        on_error: If given, it is called with the error of each bad line, which is then skipped.

    Yields:
        Each record, in the file's order.

    Raises:
        GuinoteError: The file cannot be read, or a line is bad and there is no `on_error`.
    """
    path = typed_path(path)
    with blaming("read", path), path.open("rb") as file:
        for number, record in read_stream(file):
            if isinstance(record, Record):
                yield record
                continue
            error = GuinoteError(
                f"{path}, {tr('line {number}: {cause}', number=number, cause=record)}"
            )
            if on_error is None:
                raise error
            on_error(error)


def read_stream(
    stream: BinaryIO, most_unpacked: int | None = None
) -> Iterator[tuple[int, Record | GuinoteError]]:
    """Each line's number, with its record or with what is wrong with it."""
    number = 0
    try:
        for number, line in grouped(text_lines(unpacked(stream, most_unpacked), MAX_LINE_LENGTH)):
            found = _record_or_fault(line)
            yield found.number if isinstance(found, BadLine) else number, found
    except GuinoteError as error:  # nothing after it can be unpacked
        yield number + 1, error


def _record_or_fault(line: str | list[Line] | None) -> Record | GuinoteError:
    try:
        if isinstance(line, list):
            return Record._of(read_written(line))
        if line and not line.startswith(("{", "[")):
            return stray_line()
        return GuinoteError(TOO_LONG) if line is None else Record.from_json(line)
    except GuinoteError as error:
        return error


def records_in(source: Source) -> Iterator[Record]:
    if isinstance(source, str | os.PathLike):
        yield from read_records(source)
        return
    for record in source if isinstance(source, Iterable) else [source]:
        if not isinstance(record, Record):
            raise GuinoteError(f"expected a Record, like Record(game), not {brief(record)}")
        yield record


def line_of(record: Record) -> bytes:
    return f"{record.to_json()}\n".encode()


@contextmanager
def records_writer(where: Where, force: bool) -> Iterator[Callable[[bytes], None]]:
    """For the lines of a new file. Of two that start at once, the second is refused."""
    path = check_free(where, force)
    with sole_writer(path), atomic_writer(check_free(path, force)) as write:
        yield write


def write_records(path: Where, records: Record | Iterable[Record], *, force: bool = False) -> None:
    """Write a new file of records, whole or not at all.

    Args:
        path: The file, like "games.jsonl".
        records: One record, or any number of them.
        force: Replace an earlier file of records. A file of any other kind is never replaced.

    Raises:
        GuinoteError: The file exists and may not be replaced, or it cannot be written.

    Examples:
        >>> from guinote_env import Game, Record, read_records, write_records
        >>> write_records("games.jsonl", [Record(Game(seed=seed)) for seed in range(3)])
        >>> len(list(read_records("games.jsonl")))
        3
    """
    with records_writer(path, force) as write:
        for record in records_in(records):
            write(line_of(record))


def append_records(path: Where, records: Record | Iterable[Record]) -> None:
    """Add records to the end of a file: all of them, or none. Several processes may share it.

    Args:
        path: The file, which is made if it does not exist.
        records: One record, or any number of them.

    Raises:
        GuinoteError: The file holds something other than records, or cannot be written.
    """
    append_lines(check_free(path, True), b"".join(map(line_of, records_in(records))))


def check_free(where: Where, force: bool) -> Path:
    """Refuse to write over anything but records, and over those unless `force` is set."""
    if not isinstance(where, str | os.PathLike):
        raise GuinoteError(f"records go to a file's path, like 'games.jsonl', not {brief(where)}")
    path = typed_path(where)
    check_writable(path)
    if path.exists():
        with blaming("read", path):
            start = _start_of(path) if path.is_file() else None
        if start is None or (start.strip() and FORMAT.encode() not in start.lower()):
            raise GuinoteError(
                f"{path} exists and holds no game records in plain UTF-8: choose another"
            )
        if start and not force:
            raise GuinoteError(f"{path} exists: choose another file, or add --force to replace it")
    return path


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(2**13)
