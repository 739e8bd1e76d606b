"""What the person types."""

import sys

from guinote_env.support.files import decoded

_MAX_LINE = 10_000


def read_line() -> str | None:
    """None at the end of the input."""
    line = sys.stdin.buffer.readline(_MAX_LINE)
    return decoded(line).strip() if line else None
