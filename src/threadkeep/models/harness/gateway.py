"""The server that lives for one run of a CLI, on the ports that the supervisor opened."""

import asyncio
import hmac
import socket
from collections.abc import Awaitable, Callable, Mapping

from aiohttp import web

from threadkeep.core.tasks import cancel
from threadkeep.models.harness.process import LINE_BYTES
from threadkeep.models.harness.tunnels import Tunnels

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Gateway:
    def __init__(self, token: str, routes: Mapping[str, Handler], tunnels: Tunnels) -> None:
        self.failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        """Its result is the first thing that a handler raised, which ends the turn."""
        self._token, self._routes, self._tunnels = token.encode(), routes, tunnels
        self._server = web.Server(self._handle, access_log=None)  # type: ignore[arg-type]
        self._listeners: list[asyncio.Server] = []
        self._handling: set[asyncio.Task[object]] = set()

    async def open(self, port: socket.socket, tunnel_port: socket.socket) -> None:
        self._listeners.append(await asyncio.get_running_loop().create_server(self._server, sock=port))
        self._listeners.append(await asyncio.start_server(self._tunnels.accept, sock=tunnel_port))

    async def close(self) -> None:
        """Returns when no tool and no request to the provider is running."""
        for listener in self._listeners:
            listener.close()
        for connection in self._server.connections:
            connection.force_close()
        await cancel(*self._handling)
        await self._tunnels.close()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        sent = request.headers.get("x-api-key") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if not hmac.compare_digest(sent.encode(errors="replace"), self._token):
            return web.Response(status=401)
        if (handler := self._routes.get(request.path)) is None:
            return web.Response(status=404)
        if request.method != "POST":
            return web.Response(status=405)
        task = asyncio.current_task()
        assert task
        self._handling.add(task)
        try:
            if not self.failure.done():
                return await handler(request.clone(client_max_size=LINE_BYTES))
        except web.HTTPException:
            raise
        except Exception as error:
            if not self.failure.done():
                self.failure.set_result(error)
        finally:
            if not self.failure.done():
                self._handling.discard(task)
        # The CLI is about to be killed. An answer would only set it off on its next step.
        return await asyncio.Future()
