"""One server process, on uvicorn."""

import asyncio
import gc
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable
from pathlib import Path
from types import FrameType

import uvicorn

from threadkeep.app import App
from threadkeep.app.logs import configure_logging
from threadkeep.core.errors import ThreadkeepError
from threadkeep.server import create_api
from threadkeep.server.heads import LimitedHeads

log = logging.getLogger("threadkeep.server")

# Longer than load balancers keep an idle connection, so that we never close one that they are about to use.
_KEEP_ALIVE_SECONDS = 75
_LAST_RESPONSES_SECONDS = 3
_STRAGGLER_SECONDS = 2
_HANDOVER_SECONDS = 1
# By default a collection comes so soon that all the turns under way survive it, and are walked again and again.
_YOUNG_OBJECTS = 20_000


class _Server(uvicorn.Server):
    def __init__(self, app: App, on_ready: Callable[[], None], is_released: Callable[[], bool]) -> None:
        self._app, self._api = app, create_api(app)
        self._on_ready, self._is_released = on_ready, is_released
        self._hurry = False
        config = uvicorn.Config(
            self._api,
            lifespan="off",
            http=LimitedHeads,
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_LAST_RESPONSES_SECONDS,
        )
        super().__init__(config)

    async def _serve(self, sockets: list[socket.socket] | None = None) -> None:
        # Left to uvicorn, a failure to open the app would be logged as a traceback instead of being raised.
        async with self._api.router.lifespan_context(self._api):
            await super()._serve(sockets)
        # An agent that never returns would keep Python from exiting. By now nothing that it does can count.
        leaving = threading.Timer(_STRAGGLER_SECONDS, os._exit, [0])
        leaving.daemon = True
        leaving.start()

    async def main_loop(self) -> None:
        gc.freeze()  # What was loaded so far stays, so collections need not walk it again.
        gc.set_threshold(_YOUNG_OBJECTS)
        self._on_ready()
        warming = asyncio.create_task(self._warm_up())
        try:
            await super().main_loop()
        finally:
            warming.cancel()

    async def _warm_up(self) -> None:
        await asyncio.sleep(0.2)  # Loading competes for the interpreter with requests that waited for the start.
        try:
            await self._app.warm_up()
        except Exception as error:
            known = isinstance(error, ThreadkeepError)
            log.error(
                "Search is not ready, and will be tried again on the next search. Agents called by name work. %s",
                error if known else "",
                exc_info=not known,
            )

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._is_released()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._hurry = self._hurry or (self.should_exit and sig == signal.SIGINT)
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The port stays open while turns finish, so that probes and cancellations get an answer."""
        if self._is_released():  # Another worker has the port now.
            for server in self.servers:
                server.close()
            for connection in list(self.server_state.connections):
                connection.retire(within=_HANDOVER_SECONDS)
            await asyncio.sleep(_HANDOVER_SECONDS)  # A connection that has just come may not have sent its request yet.
            for connection in list(self.server_state.connections):
                connection.shutdown()
        if in_hand := len(self._app.scheduler.live):
            log.info("Stopping once the runs in hand (%d) have finished. Press Ctrl+C to stop them now.", in_hand)
        draining = asyncio.create_task(self._app.drain())
        while not (await asyncio.wait([draining], timeout=0.1))[0]:
            if self._hurry:
                await self._app.scheduler.drain(0)
        await super().shutdown(sockets)


def run(
    folder: Path,
    listener: socket.socket,
    on_ready: Callable[[], None],
    *,
    is_released: Callable[[], bool] = lambda: False,
    developing: bool = False,
) -> None:
    """Serves until a signal comes or `is_released` says that this process is no longer wanted."""
    app = App.load(folder, mode="server", settings={"operations": {"log_error_text": True}} if developing else None)
    configure_logging(app.project)
    _Server(app, on_ready, is_released).run([listener])
