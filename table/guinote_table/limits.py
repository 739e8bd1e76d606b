"""Every limit and waiting time of the server. docs/hosting.md lists them."""

import time
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

MESSAGE_BYTES = 1024
REQUEST_BYTES = 4096
RECORD_BYTES = 2**18
MATCHES_PER_PLAYER = 20  # unfinished
RANKED_PER_PLAYER = 3  # of those, so that losses cannot be put off for ever
LOADED_PER_PLAYER = 20  # finished or not
MATCHES_PER_PAGE = 60
MATCH_LENGTH = 25  # garras times cotos
TABLES = 2000  # with somebody at them
CONNECTIONS_PER_ADDRESS = 100
CONNECTIONS_PER_SEAT = 3
UNSENT_MESSAGES = 500
WAITING_JOBS = 16  # of each slow kind: hints, reviews, passwords, records to load
NAME_LENGTHS = range(2, 25)
PASSWORD_LENGTHS = range(8, 257)
SESSION_DAYS = 365
_REMEMBERED = 100_000


class Pace(NamedTuple):
    """Seconds, at a table with several people."""

    window: float = 3.0  # for every turn of announcements
    cpu: float = 1.0
    absent: float = 10.0  # before a CPU plays for somebody whose connection is lost
    reading: float = 20.0  # of the count
    reviewing: float = 90.0  # in place of that, while somebody has the hand's review open
    seat_kept: float = 60.0  # for somebody who is missing from a waiting room
    hosts_seat_kept: float = 300.0  # he may be in another app, sending the link


class Heartbeat(NamedTuple):
    """Seconds. The server pings each socket, and a page pings a server that has been silent."""

    interval: float = 3.0
    timeout: float = 5.0  # for the answer


class Rate(NamedTuple):
    at_once: int
    per_second: float


PACE = Pace()
HEARTBEAT = Heartbeat()
STALLED_SECONDS = 15  # for a peer to send its request, or to take what it has been sent
MESSAGES = Rate(200, 20)  # for each player
NEW_TABLES = Rate(30, 0.2)  # for each player
REVIEWS = Rate(15, 0.05)  # for each player; at once, the hands of the longest usual match
REPLAYS = Rate(30, 1)  # for each player
REQUESTS = Rate(300, 20)  # for each address
NEW_GUESTS = Rate(30, 0.01)  # for each address
PASSWORDS = Rate(10, 1 / 30)  # for each address


class Allowance:
    """A token bucket for each key."""

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def take(self, key: Hashable) -> bool:
        now, (most, per_second) = time.monotonic(), self._rate
        tokens, then = self._buckets.pop(key, (most, now))
        tokens = min(most, tokens + (now - then) * per_second)
        self._buckets[key] = tokens - (tokens >= 1), now
        if len(self._buckets) > _REMEMBERED:
            self._buckets.popitem(last=False)
        return tokens >= 1
