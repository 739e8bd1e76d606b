"""A table's hints. The search runs apart, so that a seat may act or ping meanwhile."""

import asyncio
from functools import partial

from guinote_env import View
from guinote_table.play.connection import Connection
from guinote_table.play.cpu import Cpu
from guinote_table.refusals import Refusal


class Hints:
    def __init__(self, cpu: Cpu) -> None:
        self._cpu = cpu
        self._searches: dict[int, asyncio.Task[str]] = {}  # for the latest turn that had a hint

    def ask(self, connection: Connection, turn: int, view: View) -> None:
        """A turn gets one search, however often it is asked for."""
        if turn not in self._searches:
            self.cancel()
            self._searches = {turn: asyncio.create_task(self._cpu.hint(view))}
        self._searches[turn].add_done_callback(partial(self._tell, connection, turn))

    def cancel(self) -> None:
        for search in self._searches.values():
            search.cancel()

    def _tell(self, connection: Connection, turn: int, search: asyncio.Task[str]) -> None:
        if search.cancelled():
            return
        try:
            connection.tell("hint", {"turn": turn, "action": search.result()})
        except Refusal as refusal:
            self._searches.pop(turn, None)
            connection.tell("refused", refusal.to_dict())
