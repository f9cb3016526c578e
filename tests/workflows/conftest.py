import pytest

from tests.channels.fake_telegram import FakeTelegram


@pytest.fixture
async def tg():
    async with FakeTelegram() as fake:
        yield fake
    assert fake.mistakes == []
