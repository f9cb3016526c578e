import pytest

from tests.access.provider import OpenIdProvider


@pytest.fixture(scope="session")
def _running_provider(tmp_path_factory):
    provider = OpenIdProvider(tmp_path_factory.mktemp("provider")).start()
    yield provider
    provider.stop()


@pytest.fixture
def provider(_running_provider):
    _running_provider.set_accounts()
    return _running_provider


@pytest.fixture
def own_provider(tmp_path):
    """One that a test may stop, or give other keys."""
    provider = OpenIdProvider(tmp_path).start()
    yield provider
    provider.stop()
