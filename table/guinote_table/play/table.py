"""A match with people at it: it takes their messages, moves the CPUs, and tells each seat."""

import asyncio
import logging
import math
import time
from contextlib import suppress
from typing import Any

from guinote_env import ACTION_NAMES, Game, IllegalAction, View
from guinote_env.lowlevel import state_of
from guinote_env.text.names import action_number
from guinote_env.text.refusal import why_not
from guinote_table import limits
from guinote_table.counting import counts_of
from guinote_table.play.connection import Connection
from guinote_table.play.cpu import Cpu
from guinote_table.play.messages import Act, Message, Queue, Signal, Start
from guinote_table.play.stored_match import StoredMatch
from guinote_table.play.turns import Turns, has_deal_ended
from guinote_table.refusals import Refusal
from guinote_table.store.matches import OPEN, Seat

_RETRY_SECONDS = 2


class Table:
    def __init__(self, match: StoredMatch, cpu: Cpu, pace: limits.Pace) -> None:
        self.match, self._cpu, self._pace = match, cpu, pace
        self.connections: list[Connection] = []
        self._turns = Turns(match, pace)
        self._has_begun = bool(match.games)
        self._last_hint: dict[str, Any] = {}
        self._changed = asyncio.Event()
        self._driver = asyncio.create_task(self._drive())

    def connect(self, connection: Connection) -> None:
        same_seat = [
            each for each in self.connections if each.seat == connection.seat and each.is_open
        ]
        if len(same_seat) >= limits.CONNECTIONS_PER_SEAT:
            same_seat[0].close(Refusal("elsewhere").to_dict())
        self.connections.append(connection)
        self._turns.away.discard(connection.seat)
        self.announce_seats()

    def disconnect(self, connection: Connection) -> None:
        self.connections.remove(connection)
        if self.connections:
            self.announce_seats()
        else:
            self._driver.cancel()

    def announce_seats(self) -> None:
        turns = self._turns
        turns.take_attendance(
            {connection.seat for connection in self.connections if connection.is_open}
        )
        if self.match.games and not self._has_begun:
            self._has_begun, turns.began = True, time.monotonic()
        content = self.match.describe() | {"present": [*turns.present], "away": [*turns.away]}
        for connection in self.connections:
            connection.tell("seats", content | {"seat": connection.seat})
        self._show_all()

    async def receive(self, connection: Connection, message: Message) -> None:
        seat, turns = connection.seat, self._turns
        # The page queues by itself, so that is no sign of life: it would betray a cante.
        if seat in turns.away and message.root.type in ("act", "back"):
            turns.away.remove(seat)
            self._restart_clock_of(seat)
            self.announce_seats()
        match message.root:
            case Start(level=level):
                self._start(level)
            case _ if not self.match.games:
                raise Refusal("not_started")
            case Act(action=action, turn=turn):
                self._act(seat, _name_of(action), turn)
            case Queue(action=action, wanted=wanted):
                self._queue(seat, _name_of(action), wanted)
            case Signal(type="ready") if turns.is_counting:
                turns.ready.add(seat)
                self._changed.set()
            case Signal(type="hint"):
                await self._hint(connection)

    def _restart_clock_of(self, seat: int) -> None:
        game = self._turns.game
        if game.to_move == seat and "pass" not in game.legal_actions():
            self._turns.began = time.monotonic()

    def _start(self, level: str) -> None:
        self._cpu.check({level, *(seat.level for seat in self.match.seats)}, self.match.terms)
        seats = enumerate(self.match.seats)
        self.match.reseat({number: Seat(level=level) for number, seat in seats if seat == OPEN})
        self.announce_seats()

    def _check_turn(self, seat: int) -> list[str]:
        if self._turns.is_counting or self._turns.game.to_move != seat:
            raise Refusal("not_your_turn")
        return self._turns.game.legal_actions()

    def _act(self, seat: int, action: str, turn: int) -> None:
        legal = self._check_turn(seat)
        if turn != self.match.turn:
            raise Refusal("stale")
        if action not in legal:
            reason = why_not(state_of(self._turns.game), action_number(action))
            raise Refusal(reason.key, card=reason.card, suit=reason.suit)
        if "pass" not in legal or not self.match.is_shared:
            self._apply(action)
        elif action != "pass":  # acting early would tell that there was a choice
            self._queue(seat, action, True)

    def _queue(self, seat: int, action: str, wanted: bool) -> None:
        turns = self._turns
        if wanted and action not in turns.offers(turns.game.view(seat)):
            raise Refusal("cannot_queue")
        others = [each for each in turns.queued[seat] if each != action]
        turns.queued[seat] = others + [action] * wanted
        self._changed.set()
        for connection in self.connections:
            if connection.seat == seat:
                self._show(connection)

    async def _hint(self, connection: Connection) -> None:
        if self.match.terms.ranked:
            raise Refusal("no_hints")
        self._check_turn(connection.seat)
        turn, view = self.match.turn, self._turns.game.view(connection.seat)
        if self._last_hint.get("turn") != turn:
            self._last_hint = {"turn": turn, "action": await self._cpu.hint(view)}
        connection.tell("hint", self._last_hint)

    def _apply(self, action: str) -> None:
        self._turns.apply(action, None if self.match.is_shared else self._reply)
        self._show_all()

    def _reply(self, game: Game) -> str | None:
        """Alone with CPUs, all that needs no thought goes with the action before it."""
        if has_deal_ended(game):
            return None
        seat, legal = game.to_move or 0, game.legal_actions()
        if legal == ["pass"]:
            return "pass"
        level = self.match.seats[seat].level
        if level is None or ("pass" not in legal and self._cpu.searches(level, game.rules)):
            return None
        return self._cpu.choose_now(level, game.view(seat))

    def _show_all(self) -> None:
        self._changed.set()
        for connection in self.connections if self.match.games else ():
            self._show(connection)

    def _show(self, connection: Connection) -> None:
        match, turns, number = self.match, self._turns, len(self.match.games) - 1
        view, length = turns.game.view(connection.seat), turns.length()
        scene = connection.onlooker(number).look(view, with_points=not match.terms.ranked)
        scene |= turns.choices(view) | {"turn": match.turn, "number": number}
        is_timed = 0 < length < math.inf
        scene["clock"] = [round(turns.left_of(length), 1), length] if is_timed else None
        scene["score"] = match.score._asdict()
        scene["count"] = self._count(connection.seat) if turns.is_counting else None
        connection.tell("scene", scene)

    def _count(self, seat: int) -> dict[str, Any]:
        game = self._turns.game
        return {
            "sides": [each.to_dict() for each in counts_of(game)[-1]],
            "winner": game.winner,
            "is_declared": game.to_move is None and game.actions[-1] == "declare",
            "awards": self.match.awards.get(seat, []),
        }

    async def _drive(self) -> None:
        while True:
            self._changed.clear()
            if left := self._turns.left_of(self._turns.length()):
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if left == math.inf else left):
                        await self._changed.wait()
                continue
            try:
                await self._move_on()
            except Exception:  # such as a full disk, which may pass
                logging.getLogger(__name__).exception("table %s is stuck", self.match.code)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _move_on(self) -> None:
        turns, match = self._turns, self.match
        if turns.is_counting:
            if turns.game.to_move is None:
                match.deal()
            turns.is_counting, turns.began = False, time.monotonic()
            self._show_all()
            return
        seat, turn = turns.game.to_move or 0, match.turn
        view, level = turns.game.view(seat), turns.level_of(seat)
        if queued := turns.next_queued(seat, view.legal_actions):
            self._apply(queued)
        elif "pass" in view.legal_actions:
            self._apply(self._cpu.choose_now(level, view) if level else "pass")
        elif level is None:
            turns.away.add(seat)
            self.announce_seats()
        else:
            action = await self._think(level, view)
            if match.turn == turn and turns.level_of(seat):  # its owner may have come back
                self._apply(action)

    async def _think(self, level: str, view: View) -> str:
        """Among people it takes one pause exactly, even if the search must be cut short."""
        if not self.match.is_shared:
            await asyncio.sleep(0)
            return await self._cpu.choose(level, view)
        try:
            async with asyncio.timeout(self._turns.left_of(self._pace.cpu)):
                action = await self._cpu.choose(level, view)
        except TimeoutError:
            action = self._cpu.choose_now(level, view)
        await asyncio.sleep(self._turns.left_of(self._pace.cpu))
        return action


def _name_of(action: str) -> str:
    try:
        return ACTION_NAMES[action_number(action)]
    except IllegalAction as error:
        raise Refusal("bad_request", cause=str(error)) from None
