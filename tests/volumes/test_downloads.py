import hashlib
import os
from urllib.parse import quote

import pytest

from tests.support.projects import ProjectFolder
from tests.support.servers import serving
from tests.volumes.rig import put


@pytest.fixture
async def get(server, database, tmp_path):
    async with serving(ProjectFolder(tmp_path, database)) as served:
        clients = {name: await served.http(name) for name in ("ann", "bob")}
        clients["operator"] = await served.http("olga", roles=["operator"])
        yield lambda path, user="ann", **query: clients[user].get(f"/v1{path}", params=query)


async def test_every_listed_file_downloads_and_never_as_a_page(server, chat, get):
    files = {"a.html": b"<script>", 'd/é "x"?#%2F;.svg': b"<svg>", "d/a\r\nb: c": b"", "end\n": b"n", "end": b"e"}
    files["large"] = os.urandom(2_500_000)
    async with server.turn(chat) as root:
        for path, data in files.items():
            put(root, path, data)
        (root / "empty").mkdir()
    listed, page = [], {"next": ""}
    while page["next"] is not None:
        page = (await get(f"/conversations/{chat}/files", cursor=page["next"], limit=2)).json()
        listed += page["files"]
    assert [file["path"] for file in listed] == sorted(files)
    for file in listed:
        reply = await get(f"/conversations/{chat}/files/{quote(file['path'])}")
        assert reply.content == files[file["path"]]
        assert (file["size"], file["sha256"]) == (len(reply.content), hashlib.sha256(reply.content).hexdigest())
        assert reply.headers["content-type"] == "application/octet-stream"
        assert reply.headers["content-disposition"].startswith("attachment;")
        assert reply.headers["x-content-type-options"] == "nosniff"


async def test_only_the_owner_sees_files_and_only_those_committed_to_the_conversations_own_volume(server, chat, get):
    turn = await server.begin(chat)
    put(turn.root, "mine")
    put(await turn.volumes.open_private("session"), "state")
    assert (await get(f"/conversations/{chat}/files")).json() == {"files": [], "next": None}
    await turn.commit()
    async with server.turn(chat, "team") as root:
        put(root, "shared")
    assert [file["path"] for file in (await get(f"/conversations/{chat}/files")).json()["files"]] == ["mine"]
    for user in ("bob", "operator"):
        for path in ("files", "files/mine"):
            assert (await get(f"/conversations/{chat}/{path}", user)).json()["code"] == "unknown_conversation"
    for (volume_id,) in await server.sql("SELECT id FROM volumes WHERE id <> $1", chat):
        assert (await get(f"/conversations/{volume_id}/files")).status_code == 404


async def test_only_operators_see_shared_volumes(server, chat, get):
    async with server.turn(chat, "support/files") as root:
        put(root, "shared")
    async with server.turn(chat) as root:
        put(root, "mine")
    for path in ("/volumes", "/volumes/files", "/volumes/files/shared"):
        for volume in ("support/files", "unknown"):
            assert (await get(path, volume=volume)).status_code == 403
    assert (await get("/volumes", "operator")).json() == {"volumes": ["support/files"]}
    assert len((await get("/volumes/files", "operator", volume="support/files")).json()["files"]) == 1
    assert (await get("/volumes/files/shared", "operator", volume="support/files")).content == b"x"
    for volume in (chat, "\0"):
        assert (await get("/volumes/files", "operator", volume=volume)).json()["code"] == "unknown_volume"


async def test_bad_paths_and_cursors_are_refused(server, chat, get):
    async with server.turn(chat) as root:
        put(root, "d/a")
    files = f"/conversations/{chat}/files"
    for path in ("d/%2E%2E/d/a", "%2Fd/a", "d/", "a%00", "a" * 1025):
        assert (await get(f"{files}/{path}")).json()["code"] == "bad_file_name"
    assert (await get(f"{files}/d")).json()["code"] == "unknown_file"
    assert (
        (await get(files, cursor="?")).json()["code"] == (await get(files, limit=0)).json()["code"] == "invalid_input"
    )
