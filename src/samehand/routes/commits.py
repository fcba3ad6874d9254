"""Answers that arrive close together are committed together.

That is one transaction for them all, and the work that follows is then done in a row, which costs
the processor far less than waking for each. No answer is used, and no slot is freed, until then.
"""

import asyncio

from samehand.evidence.ledger import Entry, Ledger

_PATIENCE = 0.02  # of the time that the call took
_LONGEST_WAIT = 0.02  # seconds
_LARGEST_GROUP = 12


class Commits:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._waiting: list[tuple[Entry, asyncio.Future[str]]] = []
        self._timer: asyncio.TimerHandle | None = None

    async def add(self, entry: Entry, *, took: float, expected: int) -> str:
        """The record's id, once it is committed. `expected` is the most that can join a group."""
        loop = asyncio.get_running_loop()
        committed: asyncio.Future[str] = loop.create_future()
        self._waiting.append((entry, committed))
        if len(self._waiting) >= min(expected, _LARGEST_GROUP):
            self.flush()
        elif self._timer is None:
            self._timer = loop.call_later(min(took * _PATIENCE, _LONGEST_WAIT), self.flush)
        try:
            return await committed
        except asyncio.CancelledError:
            self.flush()  # it is paid for
            raise

    def flush(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        group, self._waiting, self._timer = self._waiting, [], None
        if not group:
            return
        try:
            ids = self._ledger.add_all([entry for entry, _ in group])
        except Exception as error:
            for _, committed in group:
                if not committed.done():
                    committed.set_exception(error)
        except BaseException:
            self._waiting = group  # after a second Ctrl-C, the last flush still keeps them
            raise
        else:
            for (_, committed), record_id in zip(group, ids, strict=True):
                if not committed.done():
                    committed.set_result(record_id)
