import pytest

from tests.volumes.rig import Server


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
