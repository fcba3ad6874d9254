"""Doing many things, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


async def for_each(
    items: Sequence[Item], work: Callable[[Item], Awaitable[None]], at_once: int
) -> None:
    """After an error nothing new starts, but what has begun, and is being paid for, finishes."""
    queue = iter(items)
    errors: list[Exception] = []

    async def worker() -> None:
        for item in queue:
            if errors:
                return
            try:
                await work(item)
            except Exception as error:
                errors.append(error)

    await asyncio.gather(*(worker() for _ in range(min(at_once, len(items)))))
    if errors:
        raise errors[0]
