"""Listing and downloading files."""

from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse
from starlette.convertors import PathConvertor, register_url_convertor

from threadkeep.app.files import Download, Files
from threadkeep.core.files import FilePage


class _FilePath(PathConvertor):
    regex = "(?s:.*)"  # Starlette's own stops at a line break, which a file's name may have.


register_url_convertor("file_path", _FilePath())


def router(files_of_caller: Callable[..., Any]) -> APIRouter:
    """`files_of_caller` is a dependency that signs the caller in and returns their `Files`."""
    routes = APIRouter(prefix="/v1", tags=["files"])
    caller = Depends(files_of_caller)

    @routes.get("/conversations/{conversation_id}/files")
    async def list_files(
        files: Annotated[Files, caller], conversation_id: str, cursor: str | None = None, limit: int = 100
    ) -> FilePage:
        return await files.list_files(conversation_id, cursor=cursor, limit=limit)

    @routes.get("/conversations/{conversation_id}/files/{path:file_path}")
    async def get_file(files: Annotated[Files, caller], conversation_id: str, path: str) -> StreamingResponse:
        return _saved_not_shown(await files.open_file(conversation_id, path))

    @routes.get("/volumes")
    async def list_volumes(files: Annotated[Files, caller]) -> dict[str, list[str]]:
        return {"volumes": await files.list_volumes()}

    # A volume's name may have slashes in it, so it cannot stand in the path.
    @routes.get("/volumes/files")
    async def list_shared_files(
        files: Annotated[Files, caller], volume: str, cursor: str | None = None, limit: int = 100
    ) -> FilePage:
        return await files.list_shared_files(volume, cursor=cursor, limit=limit)

    @routes.get("/volumes/files/{path:file_path}")
    async def get_shared_file(files: Annotated[Files, caller], volume: str, path: str) -> StreamingResponse:
        return _saved_not_shown(await files.open_shared_file(volume, path))

    return routes


def _saved_not_shown(download: Download) -> StreamingResponse:
    """A model may have written the file, so a browser must never run it as a page of this site."""
    name = download.info.path.rpartition("/")[2]
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Length": str(download.info.size),
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, no-store",
    }
    return StreamingResponse(download.chunks, media_type="application/octet-stream", headers=headers)
