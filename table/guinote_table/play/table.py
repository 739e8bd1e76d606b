"""A match with people at it: it takes their messages, moves the CPUs, and tells each seat."""

import asyncio
import logging
import math
import sqlite3
from contextlib import suppress

from guinote_env import ACTION_NAMES, Game, IllegalAction, View
from guinote_env.lowlevel import state_of
from guinote_env.text.names import action_number
from guinote_env.text.refusal import why_not
from guinote_table import limits
from guinote_table.play.announcements import has_deal_ended
from guinote_table.play.connection import Connection
from guinote_table.play.cpu import Cpu
from guinote_table.play.hints import Hints
from guinote_table.play.messages import Act, Free, Message, Queue, Signal, Start
from guinote_table.play.results import count_for
from guinote_table.play.stored_match import StoredMatch
from guinote_table.play.turns import Due, Step, Turns
from guinote_table.refusals import Refusal
from guinote_table.store.matches import OPEN, Seat

_RETRY_SECONDS = 2


class Table:
    def __init__(self, match: StoredMatch, cpu: Cpu, pace: limits.Pace) -> None:
        self.match, self._cpu, self._pace = match, cpu, pace
        self.connections: list[Connection] = []
        self._turns, self._hints = Turns(match, pace), Hints(cpu)
        self._changed = asyncio.Event()
        self._driver = asyncio.create_task(self._drive())

    def connect(self, connection: Connection) -> None:
        same_seat = [
            each for each in self.connections if each.seat == connection.seat and each.is_open
        ]
        if len(same_seat) >= limits.CONNECTIONS_PER_SEAT:
            same_seat[0].close(Refusal("elsewhere").to_dict())
        self.connections.append(connection)
        self._turns.mark_connected(connection.seat)
        with suppress(sqlite3.Error):  # a full disk need not keep him from looking
            self.match.note_visit()
        self.announce_seats()

    def disconnect(self, connection: Connection) -> None:
        self.connections.remove(connection)
        if self.connections:
            self.announce_seats()
        else:
            self._driver.cancel()
            self._hints.cancel()

    def announce_seats(self) -> None:
        self._turns.take_attendance({each.seat for each in self.connections if each.is_open})
        content = self.match.describe() | self._turns.attendance()
        if not self.match.games:
            content |= {"levels": self._levels(), "host": self.match.host}
        for connection in self.connections:
            connection.tell("seats", content | {"seat": connection.seat})
        self._show_all()

    def receive(self, connection: Connection, message: Message) -> None:
        seat, turns = connection.seat, self._turns
        # The page queues by itself, so that is no sign of life: it would betray a cante.
        if turns.is_away(seat) and message.root.type in ("act", "back"):
            turns.mark_back(seat)
            self.announce_seats()
        match message.root:
            case Signal(type="ping"):
                connection.tell("pong", {})
            case Start(level=level):
                self._start(level or self._levels()[0])
            case Free(seat=other):
                if seat != self.match.host or other not in turns.missing or self.match.games:
                    raise Refusal("cannot_free")
                self._free(other)
            case _ if not self.match.games:
                raise Refusal("not_started")
            case Act(action=action, turn=turn):
                self._act(seat, _name_of(action), turn)
            case Queue(action=action, wanted=wanted):
                self._queue(seat, _name_of(action), wanted)
            case Signal(type="ready") if turns.is_counting:
                was_reviewing = seat in turns.reviewers
                turns.mark_ready(seat)
                self._changed.set()
                if was_reviewing:
                    self._show_all()
            case Signal(type="reviewing") if turns.is_counting:
                turns.mark_reviewing(seat)
                self._show_all()
            case Signal(type="seen") if self.match.is_over:
                self.match.clear_news(seat)
            case Signal(type="hint"):
                self._hint(connection)

    def _levels(self) -> list[str]:
        seated = {seat.level for seat in self.match.seats if seat.level}
        return self._cpu.levels_beside(seated, self.match.terms)

    def _start(self, level: str) -> None:
        """Give the free seats to CPUs. Only a ranked match still waits for absent people."""
        match = self.match
        if match.games:
            return
        self._cpu.check({level, *(s.level for s in match.seats if match.terms.ranked)}, match.terms)
        if match.terms.ranked and not self._turns.is_everybody_here:
            raise Refusal("somebody_missing")
        match.reseat({n: Seat(level=level) for n, seat in enumerate(match.seats) if seat == OPEN})
        self._deal()

    def _free(self, seat: int) -> None:
        self.match.reseat({seat: OPEN})
        self.announce_seats()

    def _deal(self) -> None:
        """A vuelta has been dealt already, and only waits for its count to end."""
        is_first = not self.match.games
        if is_first or self._turns.game.to_move is None:
            self.match.deal()
        self._turns.begin_deal()
        if is_first:
            self.announce_seats()
        else:
            self._show_all()

    def _check_turn(self, seat: int) -> list[str]:
        if self._turns.is_counting or self._turns.game.to_move != seat:
            raise Refusal("not_your_turn")
        return self._turns.game.legal_actions()

    def _act(self, seat: int, action: str, turn: int) -> None:
        """Check a person's action, and play it or queue it."""
        legal = self._check_turn(seat)
        if turn != self.match.turn:
            raise Refusal("stale")
        if action not in legal:
            reason = why_not(state_of(self._turns.game), action_number(action))
            raise Refusal(reason.key, card=reason.card, suit=reason.suit)
        if "pass" not in legal or not self.match.is_shared:
            self._play(action)
        elif action != "pass":  # acting early would tell that there was a choice
            self._queue(seat, action, True)

    def _play(self, action: str) -> None:
        """Apply a checked action, save it, and tell the seats. If saving fails, nothing changes."""
        before = self._turns.game
        replies = [] if self.match.is_shared else self._instant_replies(action)
        self.match.apply(action, *replies)
        self._turns.end_turn(before, action)
        self._show_all()

    def _instant_replies(self, action: str) -> list[str]:
        """Alone with CPUs, all that needs no search goes with the action before it."""
        game, replies = self._turns.game.copy(), []
        game.apply(action)
        while not has_deal_ended(game) and (due := self._turns.due_in(game)).seconds == 0:
            if due.step is Step.CPU_PLAYS and self._cpu.searches(due.level, game.rules):
                break
            replies.append(self._instant_action(due, game))
            game.apply(replies[-1])
        return replies

    def _instant_action(self, due: Due, game: Game) -> str:
        return due.action or self._cpu.choose_now(due.level, game.view(game.to_move or 0))

    def _queue(self, seat: int, action: str, wanted: bool) -> None:
        if action in self._turns.offers(self._turns.game.view(seat)):
            self.match.mark(seat, action, wanted)
        elif wanted:
            raise Refusal("cannot_queue")
        self._changed.set()
        for connection in self.connections:
            if connection.seat == seat:
                self._show(connection)

    def _hint(self, connection: Connection) -> None:
        if self.match.terms.ranked:
            raise Refusal("no_hints")
        self._check_turn(connection.seat)
        self._hints.ask(connection, self.match.turn, self._turns.game.view(connection.seat))

    def _show_all(self) -> None:
        self._changed.set()
        for connection in self.connections if self.match.games else ():
            self._show(connection)

    def _show(self, connection: Connection) -> None:
        match, turns, number = self.match, self._turns, len(self.match.games) - 1
        view, length = turns.game.view(connection.seat), turns.due().seconds
        scene = connection.onlooker(number).look(view, with_points=not match.terms.ranked)
        scene |= turns.choices(view) | {"turn": match.turn, "number": number}
        is_timed = 0 < length < math.inf
        scene["clock"] = [round(turns.left_of(length), 1), length] if is_timed else None
        scene["score"] = match.score._asdict()
        scene["count"] = count_for(match, connection.seat) if turns.is_counting else None
        if turns.is_counting:
            scene["reviewers"] = sorted(turns.reviewers)
        if match.is_over:
            scene |= {"to_move": None, "legal": []}
        connection.tell("scene", scene)

    async def _drive(self) -> None:
        while True:
            self._changed.clear()
            due = self._turns.due()
            if left := self._turns.left_of(due.seconds):
                with suppress(TimeoutError):
                    async with asyncio.timeout(None if left == math.inf else left):
                        await self._changed.wait()
                continue
            try:
                await self._take_step(due)
            except Exception:  # such as a full disk, which may pass
                logging.getLogger(__name__).exception("table %s is stuck", self.match.code)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _take_step(self, due: Due) -> None:
        if due.step is Step.DEAL:
            return self._deal()
        if due.step is Step.FREE_SEAT:
            return self._free(due.seat)
        turns, game = self._turns, self._turns.game
        seat, turn = game.to_move or 0, self.match.turn
        match due.step:
            case Step.PLAY | Step.CPU_ANNOUNCES:
                self._play(self._instant_action(due, game))
            case Step.CPU_PLAYS:
                action = await self._think(due.level, game.view(seat))
                # Meanwhile its owner may have come back, or a rival given up.
                if self.match.turn == turn and turns.level_of(seat) and not self.match.is_over:
                    self._play(action)
            case Step.STAND_IN:
                turns.mark_away(seat)
                self.announce_seats()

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
