import pytest

from tests.harness.provider import Provider
from tests.harness.thread import HARNESSES, KEY, Thread, need_sandbox


@pytest.fixture
def provider():
    with Provider(key=KEY) as server:
        yield server


@pytest.fixture(params=HARNESSES)
def harness(request):
    return request.param


@pytest.fixture
def thread(tmp_path, provider, harness):
    need_sandbox()
    return Thread(tmp_path, provider, harness)


@pytest.fixture
def quick_thread(tmp_path, provider):
    """For what the runner does alike for every CLI."""
    need_sandbox()
    return Thread(tmp_path, provider, "codex")
