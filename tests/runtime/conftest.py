import pytest

from tests.support.model_server import ModelServer


@pytest.fixture
def model(project):
    """The project's model."""
    with ModelServer() as server:
        project.configure(models={"main": server.model()})
        yield server
