"""What the server says when it will not do something. The page has each key in both languages."""

import json
from functools import cache
from pathlib import Path
from typing import Any

STATIC = Path(__file__).with_name("static")


@cache
def _english() -> dict[str, str]:
    return json.loads((STATIC / "words" / "en.json").read_text("utf-8"))["error"]


class Refusal(Exception):
    def __init__(self, key: str, status: int = 400, **details: object) -> None:
        """A `cause` among the details is a library's own words, so only English readers get it."""
        cause = f" ({details['cause']})" if "cause" in details else ""
        super().__init__(_english()[key].format(**details) + cause)
        self.key, self.status, self.details = key, status, details

    def to_dict(self) -> dict[str, Any]:
        return {"error": self.key, "message": str(self), "details": self.details}
