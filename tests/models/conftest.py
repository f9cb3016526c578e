import pytest

from tests.support.model_server import ModelServer
from threadkeep.core.settings.models import ModelSettings
from threadkeep.models import open_model


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def other_server():
    with ModelServer() as running:
        yield running


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture(params=["whole", "streamed"])
def streamed(request):
    """The pieces of text that were streamed, or None for a call that does not stream."""
    return [] if request.param == "streamed" else None


@pytest.fixture
async def connect():
    opened = []

    def connect(entry, env=None):
        opened.append(open_model(ModelSettings(**entry), env=env or {}))
        return opened[-1]

    yield connect
    for model in opened:
        await model.aclose()
