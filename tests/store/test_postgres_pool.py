import asyncio

import asyncpg
import pytest

from threadkeep.store.postgres import PostgresDriver


@pytest.fixture
async def db(postgres):
    driver = await PostgresDriver.open(postgres, connections=1, stall_seconds=60)
    yield driver
    await driver.close()


async def test_the_connection_at_hand_starves_nobody_whoever_is_cancelled(db):
    reads = [asyncio.create_task(db.fetch("SELECT CAST($1 AS INTEGER), pg_sleep(0.001)", n)) for n in range(30)]
    for read in reads[::3]:
        await asyncio.sleep(0.001)
        read.cancel()
    await asyncio.wait(reads)
    assert all(read.cancelled() or read.result()[0][0] == n for n, read in enumerate(reads))
    assert not any(read.cancelled() for n, read in enumerate(reads) if n % 3)


async def test_a_connection_that_the_server_ended_while_it_was_at_hand_is_replaced(db, postgres):
    [(first,)] = await db.fetch("SELECT pg_backend_pid()")
    other = await asyncpg.connect(postgres)
    await other.execute("SELECT pg_terminate_backend($1, 10000)", first)
    await other.close()
    await asyncio.sleep(0.1)
    assert (await db.fetch("SELECT pg_backend_pid()"))[0][0] != first
