"""Who may send next: fair between models, and within what each route has been seen to bear."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

_CUT, _REGAIN = 0.7, 0.2  # the limit's factor when crowded, and its gain from each success
_STILL_IN_USE = 5  # seconds for which a quiet model keeps a slot, as between an agent's turns


@dataclass(eq=False)
class Limit:
    """A route's number of calls at once."""

    ceiling: int
    now: float
    last_cut: float = -math.inf
    lanes: list["Lane"] = field(default_factory=list)

    def eased(self) -> None:
        self.now = min(self.now + _REGAIN, self.ceiling)

    def crowded(self, sent_at: float) -> None:
        # The calls that were already out say nothing of the new limit.
        if sent_at > self.last_cut:
            self.now, self.last_cut = max(self.now * _CUT, 1), time.monotonic()


@dataclass(eq=False)
class Lane:
    """One model's calls on one route."""

    limit: Limit
    flying: int = 0
    resting: int = 0  # waiting to retry
    last_used: float = -math.inf
    retries: deque[asyncio.Future[None]] = field(default_factory=deque)
    fresh: deque[asyncio.Future[None]] = field(default_factory=deque)


class Slots:
    def __init__(self, most: int | None) -> None:
        self._most = most or math.inf
        self._limits: dict[str, Limit] = {}
        self._lanes: list[Lane] = []
        self._is_due = False

    @property
    def flying(self) -> int:
        return sum(lane.flying for lane in self._lanes)

    def lane(self, route: str, ceiling: int) -> Lane:
        lane = Lane(self._limits.setdefault(route, Limit(ceiling, ceiling)))
        lane.limit.lanes.append(lane)
        self._lanes.append(lane)
        return lane

    async def take(self, lane: Lane, *, is_retry: bool) -> None:
        turn = asyncio.get_running_loop().create_future()
        (lane.retries if is_retry else lane.fresh).append(turn)
        self._deal_soon()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.give_back(lane)
            raise

    def give_back(self, lane: Lane) -> None:
        lane.flying -= 1
        lane.last_used = time.monotonic()
        self._deal_soon()

    @contextmanager
    def resting(self, lane: Lane) -> Iterator[None]:
        """A call that backs off keeps its place from new ones, which would only fail too."""
        lane.resting += 1
        try:
            yield
        finally:
            lane.resting -= 1
            self._deal_soon()

    def _deal_soon(self) -> None:
        # Not at once: questions asked together must all be queued before any is served.
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_soon(self._deal)

    def _deal(self) -> None:
        self._is_due = False
        while ready := [lane for lane in self._lanes if self._may_send(lane)]:
            lane = min(ready, key=lambda lane: (lane.flying, lane.last_used))
            turn = (lane.retries or lane.fresh).popleft()
            if not turn.cancelled():
                lane.flying += 1
                turn.set_result(None)

    def _may_send(self, lane: Lane) -> bool:
        room = int(lane.limit.now)
        if not lane.retries and not (lane.fresh and lane.flying + lane.resting < room):
            return False
        return _has_room(lane, lane.limit.lanes, room) and _has_room(lane, self._lanes, self._most)


def _has_room(lane: Lane, sharers: list[Lane], most: float) -> bool:
    """A slow model may not take the last slot of one that is between calls."""
    lately = time.monotonic() - _STILL_IN_USE
    kept = sum(not other.flying and other.last_used > lately for other in sharers)
    return sum(other.flying for other in sharers) + (kept if lane.flying else 0) < most
