import asyncio
import shutil

import pytest

from tests.volumes.rig import contents, put
from threadkeep.core.errors import Conflict, TooLarge


async def both(server, first, later):
    """Two turns start from the same files, and both have finished before the first commits."""
    chats = [await server.conversation() for _ in "12"]
    async with server.turn(chats[0], "team") as root:
        put(root, "d/old", "old")
    turns = [await server.begin(chat, "team") for chat in chats]
    first(turns[0].root), later(turns[1].root)
    changes = [await turn.volumes.changes() for turn in turns]
    for turn, statements in zip(turns, changes, strict=True):
        await turn.commit(statements)


def write(path, data="x"):
    return lambda root: put(root, path, data)


def mkdir(path):
    return lambda root: (root / path).mkdir()


def delete(root):
    shutil.rmtree(root / "d")


def copy(root):
    shutil.copy(root / "d/old", root / "copy")


def many(root):
    for number in range(40):
        put(root, str(number))


@pytest.mark.parametrize(
    ("first", "later", "left"),
    [
        (write("n/a"), write("n/b"), {"d", "d/old", "n", "n/a", "n/b"}),
        (write("a"), write("a0"), {"d", "d/old", "a", "a0"}),
        (write("é.b"), write("é"), {"d", "d/old", "é", "é.b"}),
        (mkdir("n"), mkdir("n"), {"d", "d/old", "n"}),
        (mkdir("n"), write("n/a"), {"d", "d/old", "n", "n/a"}),
        (delete, write("d/new"), {"d", "d/new"}),
        (write("d/new"), delete, {"d", "d/new"}),
        (delete, copy, {"copy"}),
        (copy, delete, {"copy"}),
    ],
)
async def test_changes_to_different_paths_merge(server, chat, first, later, left):
    await both(server, first, later)
    await server.sweep_later()
    stored = await server.stored(chat, "team")
    assert set(stored) == left
    for turn in [await server.begin(chat, "team") for _ in "12"]:
        assert contents(turn.root) == stored


@pytest.mark.parametrize(
    ("first", "later", "named"),
    [
        (write("d/old", "1"), write("d/old", "2"), "'d/old'"),
        (write("new"), write("new"), "'new'"),
        (delete, write("d/old"), "'d/old'"),
        (write("d/old"), delete, "'d/old'"),
        (write("é"), write("é/b/c"), "same files"),
        (write("a/b/c"), write("a"), "same files"),
        (write("a"), mkdir("a"), "same files"),
        (write("39"), many, "same files"),
    ],
)
async def test_a_clash_fails_the_later_turn(server, chat, tmp_path, first, later, named):
    with pytest.raises(Conflict, match=named):
        await both(server, first, later)
    put(tmp_path, "expected/d/old", "old")
    first(tmp_path / "expected")
    async with server.turn(chat, "team") as root:
        assert contents(root) == await server.stored(chat, "team") == contents(tmp_path / "expected")


@pytest.mark.parametrize("limit", [{"volume_bytes": 4}, {"volume_files": 2}])
async def test_turns_that_each_fit_cannot_pass_a_limit_together(start, limit):
    with pytest.raises(TooLarge, match=next(iter(limit))):
        await both(await start(**limit), write("a"), write("b"))


async def test_a_file_can_be_copied_after_another_turn_deleted_it_long_ago(server, chat):
    async with server.turn(chat, "team") as root:
        put(root, "d/old", "old")
    async with server.turn(await server.conversation(), "team") as slow:
        async with server.turn(chat, "team") as root:
            delete(root)
        await server.sweep_later()
        copy(slow)
    assert await server.stored(chat, "team") == {"copy": (b"old", False)}


async def test_racing_servers_lose_no_update(start):
    servers = [await start(), await start()]

    async def count(server):
        chat, done = await server.conversation(), 0
        while done < 5:
            try:
                async with server.turn(chat, "team") as root:
                    put(root, "n", str(int((root / "n").read_text()) + 1 if (root / "n").exists() else 1))
                    put(root, f"{chat}-{done}")
                done += 1
            except Conflict:
                pass

    await asyncio.gather(*map(count, servers * 2))
    await servers[0].sweep_later()
    stored = await servers[0].stored("", "team")
    assert (stored["n"][0], len(stored)) == (b"20", 21)
