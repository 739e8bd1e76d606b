"""One browser's connection to one seat."""

import asyncio
import json
from typing import Any

from guinote_table import limits
from guinote_table.play.scene import Onlooker


class Connection:
    """Telling it never waits, so a slow browser holds up nobody."""

    def __init__(self, seat: int, token: str) -> None:
        self.seat, self.token = seat, token
        self.outbox = asyncio.Queue[str | None]()  # None closes the socket
        self.is_open = True
        self._hand, self._onlooker = 0, Onlooker()

    def onlooker(self, hand: int) -> Onlooker:
        if hand != self._hand:
            self._hand, self._onlooker = hand, Onlooker()
        return self._onlooker

    def tell(self, kind: str, content: dict[str, Any]) -> None:
        if self.outbox.qsize() >= limits.UNSENT_MESSAGES:
            self.close()
        if self.is_open:
            self.outbox.put_nowait(json.dumps({"type": kind} | content, separators=(",", ":")))

    def close(self, reason: dict[str, Any] | None = None) -> None:
        """Without a reason, the page will connect again."""
        if reason is not None:
            self.tell("closed", reason)
        self.is_open = False
        self.outbox.put_nowait(None)
