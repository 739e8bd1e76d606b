"""Reading a stream that may be packed with gzip."""

import gzip
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from guinote_env.support.errors import GuinoteError

MOST_GROWTH = 100  # times the packed size. A file made to waste time grows a thousandfold
_ALWAYS_ALLOWED = 2**22  # bytes
_GZIP_START = b"\x1f"  # with which no text begins


class _Source:
    """A stream that counts its bytes, and shows its start without being able to seek."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._unread, self.bytes_read = stream, b"", 0
        self.start = self._unread = self.read()

    def read(self, size: int = 2**13) -> bytes:
        """What has arrived, so that a pipe's lines are answered at once."""
        if not self._unread:
            self._unread = self._stream.read1(size)  # type: ignore[attr-defined]
            self.bytes_read += len(self._unread)
        chunk, self._unread = self._unread[:size], self._unread[size:]
        return chunk


def unpacked(stream: BinaryIO, most_bytes: int | None = None) -> Iterator[bytes]:
    """Its content in chunks. `most_bytes` replaces the usual limit on what gzip may unpack to."""
    source, size = _Source(stream), 0
    if not source.start.startswith(_GZIP_START):
        yield from iter(source.read, b"")
        return
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as file:  # type: ignore[call-overload]
            for chunk in iter(file.read1, b""):
                size += len(chunk)
                limit = most_bytes or max(_ALWAYS_ALLOWED, MOST_GROWTH * source.bytes_read)
                if size > limit:
                    raise GuinoteError(
                        f"{source.bytes_read:,} bytes of gzip unpack to over the limit of"
                        f" {limit:,}: if you trust the file, unpack it with gunzip"
                    )
                yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise GuinoteError(f"its gzip is truncated or damaged ({error}): get a new copy") from None
