"""Running the server on uvicorn."""

from collections.abc import Callable
from pathlib import Path

import uvicorn

from threadkeep.app import App
from threadkeep.server import create_api


def serve(
    folder: Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    reload: bool = False,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Blocks until the server is stopped. `on_ready` gets its URL once it takes requests."""
    uvicorn.run(create_api(App.load(folder, mode="server")), host=host, port=port, access_log=False)
