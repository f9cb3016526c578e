import os
import uuid

import pytest

from tests.volumes.rig import Server


@pytest.fixture(params=["sqlite", "postgres"])
async def database(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "db.sqlite")
        return
    import asyncpg

    url, name = os.environ["THREADKEEP_TEST_POSTGRES"], "v" + uuid.uuid4().hex
    admin = await asyncpg.connect(url)
    await admin.execute(f"CREATE SCHEMA {name}")
    yield f"{url}?search_path={name}"
    await admin.execute(f"DROP SCHEMA {name} CASCADE")
    await admin.close()


@pytest.fixture
async def start(database, tmp_path):
    """Starts servers that share a database and a cache folder."""
    started = []

    async def start(**limits):
        started.append(await Server.open(database, tmp_path, **limits))
        return started[-1]

    yield start
    for each in started:
        await each.close()


@pytest.fixture
async def server(start):
    return await start()


@pytest.fixture
async def chat(server):
    return await server.conversation()
