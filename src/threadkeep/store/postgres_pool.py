"""Connections to PostgreSQL: asyncpg's pool, with one connection kept at hand.

Going through the pool takes a task and several passes of the event loop, which cost more than a short statement.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import asyncpg


class Pool:
    def __init__(self, pool: Any) -> None:
        self._pool = pool
        self._at_hand: Any = None
        self._waiting = 0

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Any]:
        connection, self._at_hand = self._at_hand, None
        if connection is None or not _is_open(connection):
            connection = await self._replace(connection)
        ended_well = False
        try:
            yield connection
            ended_well = True
        finally:
            if ended_well and self._at_hand is None and not self._waiting and not self._pool.is_closing():
                self._at_hand = connection
            else:
                await self._pool.release(connection)

    async def _replace(self, closed: Any) -> Any:
        self._waiting += 1
        try:
            if closed is not None:
                await self._pool.release(closed)
            return await self._pool.acquire()
        finally:
            self._waiting -= 1

    async def close(self) -> None:
        if (connection := self._at_hand) is not None:
            self._at_hand = None
            await self._pool.release(connection)
        await self._pool.close()


def _is_open(connection: Any) -> bool:
    with suppress(asyncpg.InterfaceError):  # The pool takes a connection back as soon as the server ends it.
        return not connection.is_closed()
    return False
