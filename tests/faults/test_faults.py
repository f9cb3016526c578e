import pytest

from tests.faults import harness
from tests.faults.machines import Missing


async def short_run(folder, database, **options):
    try:
        return await harness.run(folder, database, servers=2, conversations=12, **options)
    except Missing as missing:
        pytest.skip(str(missing))


@pytest.mark.parametrize("kind", ["postgres", "sqlite"])
async def test_every_acknowledged_turn_is_stored_once_and_in_order_whatever_breaks(tmp_path, kind):
    problems, _, outcomes = await short_run(tmp_path, kind, turns=200)
    assert problems == []
    assert outcomes["retried"]
    assert outcomes["server_lost"]


async def test_the_check_fails_when_a_server_may_commit_without_its_claim(tmp_path):
    problems, _, _ = await short_run(tmp_path, "postgres", turns=0, kinds=["freeze"], fence=False)
    assert problems
