import pytest

from tests.operations.desk import Parrot, furnish


@pytest.fixture
def model():
    return Parrot()


@pytest.fixture
async def app(project, model):
    async with furnish(project).load(model=model) as app:
        yield app
