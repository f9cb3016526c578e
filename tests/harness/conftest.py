import pytest

from tests.harness.provider import Provider
from tests.harness.thread import HARNESSES, KEY, Thread, need_sandbox
from tests.support.clis import cli


@pytest.fixture
def provider():
    with Provider(key=KEY) as server:
        yield server


@pytest.fixture(params=HARNESSES)
def harness(request):
    return request.param


@pytest.fixture
def thread(tmp_path, provider, harness):
    return _ready(Thread(tmp_path, provider, harness))


@pytest.fixture
def quick_thread(tmp_path, provider):
    """For what the runner does alike for every CLI."""
    return _ready(Thread(tmp_path, provider, "codex"))


def _ready(thread):
    """Skips before the test begins, since a skip inside one of its tasks would go unseen."""
    need_sandbox()
    cli(thread.harness)
    return thread
