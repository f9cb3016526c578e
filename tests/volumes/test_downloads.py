import hashlib
import os
from urllib.parse import quote

import httpx
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from tests.volumes.rig import put
from threadkeep.app.files import Files
from threadkeep.core.errors import ThreadkeepError
from threadkeep.core.records import User
from threadkeep.server.files import router

USERS = {"ann": User("ann"), "bob": User("bob"), "operator": User("olga", roles=("operator",))}


@pytest.fixture
async def get(server):
    def files_of_caller(request: Request):
        return Files(server.store, USERS[request.headers["user"]])

    api = FastAPI(exception_handlers={ThreadkeepError: lambda _, error: JSONResponse(error.code, error.status)})
    api.include_router(router(files_of_caller))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(api), base_url="http://127.0.0.1/v1") as client:
        yield lambda path, user="ann", **query: client.get(path, params=query, headers={"user": user})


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
            assert (await get(f"/conversations/{chat}/{path}", user)).json() == "unknown_conversation"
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
        assert (await get("/volumes/files", "operator", volume=volume)).json() == "unknown_volume"


async def test_bad_paths_and_cursors_are_refused(server, chat, get):
    async with server.turn(chat) as root:
        put(root, "d/a")
    files = f"/conversations/{chat}/files"
    for path in ("d/%2E%2E/d/a", "%2Fd/a", "d/", "a%00", "a" * 1025):
        assert (await get(f"{files}/{path}")).json() == "bad_file_name"
    assert (await get(f"{files}/d")).json() == "unknown_file"
    assert (await get(files, cursor="?")).json() == (await get(files, limit=0)).json() == "invalid_input"
