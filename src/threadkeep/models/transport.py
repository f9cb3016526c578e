"""HTTP to a provider's server, for the three wire formats and for a harness's relay."""

import asyncio
import json
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import orjson
from yarl import URL

from threadkeep.core.network import new_session
from threadkeep.core.outgoing import certificates, http_proxy
from threadkeep.core.settings.models import ModelSettings
from threadkeep.core.settings.providers import is_azure
from threadkeep.core.text import Json
from threadkeep.models.faults import ConnectionFault, Refusal

_CONNECT_SECONDS = 20
_KEEP_ALIVE_SECONDS = 30
_POLL_SECONDS = 0.5
_ENDING_SECONDS = 0.05
_DONE = {"type": "[DONE]"}
_ERROR_BYTES = 65_536
_RESPONSE_BYTES = 256 * 1024 * 1024


class Transport:
    """The connections to one model's server. A connection that fails or stays silent raises `ConnectionFault`."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._headers = {name.lower(): value.get_secret_value() for name, value in settings.headers.items()}
        self._session: aiohttp.ClientSession | None = None

    def url(self, path: str) -> URL:
        endpoint, query = self._settings.endpoint, urlsplit(self._settings.base_url or "").query
        resource, older_azure, _ = endpoint.partition("/openai/deployments/")
        if older_azure and path == "/responses":  # Azure serves Responses for the whole resource, not a deployment.
            return URL(f"{resource}/openai/v1{path}")
        return URL(endpoint + path + (f"?{query}" if query else ""))

    def key_headers(self, key: str | None) -> dict[str, str]:
        """The key, in the headers where this server looks for it."""
        settings, bearer = self._settings, {"authorization": f"Bearer {key}"}
        azure = is_azure(settings.host) or "/openai/deployments/" in settings.endpoint
        if not key:
            return {}
        if settings.at_vendor or (azure and key.startswith("eyJ")):  # The latter is an Entra ID token.
            return bearer
        if settings.provider == "anthropic":  # Gateways differ in which of the two they read.
            return {"x-api-key": key} | ({"api-key": key} if azure else bearer)
        return bearer | ({"api-key": key} if azure else {})

    async def post(self, url: URL, headers: Mapping[str, str], body: bytes) -> aiohttp.ClientResponse:
        """The model's own `headers` go over these, whose names are in lower case. Release the response when done."""
        session, sent = self._session or await self._open(), {**headers, **self._headers}
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                try:
                    return await session.post(url, data=body, headers=sent, allow_redirects=False)
                except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as error:
                    if isinstance(error, aiohttp.ClientConnectorError):
                        raise
                # A kept connection had just been closed, as llama.cpp does after each stream. That needs no wait.
                return await session.post(url, data=body, headers=sent, allow_redirects=False)
        except aiohttp.ClientSSLError:
            raise ConnectionFault("tls") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            raise ConnectionFault("unreachable") from None
        except TimeoutError:
            raise ConnectionFault("timeout") from None
        except aiohttp.ClientError:
            raise ConnectionFault("cut") from None

    async def chunks(self, response: aiohttp.ClientResponse) -> AsyncGenerator[bytes]:
        """A response's body as it arrives."""
        content, size = response.content, 0
        try:
            while not content.at_eof() and (chunk := content.read_nowait() or await self._next_chunk(response)):
                if (size := size + len(chunk)) > _RESPONSE_BYTES:
                    raise ConnectionFault("garbled")
                yield chunk
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError):
            raise ConnectionFault("cut") from None

    async def _next_chunk(self, response: aiohttp.ClientResponse) -> bytes:
        """Polls, because on broken framing aiohttp closes the connection without waking the reader."""
        left = self._settings.timeout_seconds
        while left > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(min(left, _POLL_SECONDS)):
                    return await response.content.readany()
            if (chunk := response.content.read_nowait()) or response.content.at_eof():
                return chunk
            if response.connection is None or response.connection.closed:
                raise ConnectionFault("garbled")
            left -= _POLL_SECONDS
        raise ConnectionFault("timeout")

    async def read(self, response: aiohttp.ClientResponse) -> bytes:
        return b"".join([chunk async for chunk in self.chunks(response)])

    async def refusal(self, response: aiohttp.ClientResponse) -> Refusal:
        """The error that a response stands for."""
        raw = b""
        with suppress(ConnectionFault):  # The status says enough.
            async with aclosing(self.chunks(response)) as chunks:
                async for chunk in chunks:
                    if len(raw := raw + chunk) >= _ERROR_BYTES:
                        break
        try:
            body = loads(raw)
        except ValueError:
            try:
                body = raw.decode(response.charset or "utf-8", errors="replace")
            except LookupError:
                body = ""
        return Refusal.read(response.status, body, response.headers)

    async def events(self, response: aiohttp.ClientResponse) -> AsyncGenerator[Json]:
        """The JSON of each server-sent event, with `{"type": "[DONE]"}` for the one that is no JSON."""
        parser = EventParser()
        async with aclosing(self.chunks(response)) as chunks:
            async for chunk in chunks:
                for data in parser.feed(chunk):
                    yield _DONE if data == b"[DONE]" else loads(data)
        for data in parser.feed(b"\n\n"):
            with suppress(ValueError):  # A last event that was cut.
                yield _DONE if data == b"[DONE]" else loads(data)

    async def keep(self, response: aiohttp.ClientResponse) -> None:
        """After a stream's last event, waits a moment for the end of its body, so that the connection can be reused."""
        if not response.content.is_eof():
            with suppress(TimeoutError, aiohttp.ClientError):
                async with asyncio.timeout(_ENDING_SECONDS):
                    await response.content.wait_eof()

    async def _open(self) -> aiohttp.ClientSession:
        endpoint, seconds = self._settings.endpoint, self._settings.timeout_seconds
        tls = await asyncio.to_thread(certificates) if endpoint.startswith("https:") else True
        if self._session is None:
            timeout = aiohttp.ClientTimeout(sock_connect=min(_CONNECT_SECONDS, seconds))
            proxy = http_proxy(endpoint)
            self._session = new_session(proxy, timeout, ssl=tls, keepalive_timeout=_KEEP_ALIVE_SECONDS)
        return self._session

    async def aclose(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()


class EventParser:
    """Cuts a stream of server-sent events, fed in any pieces, into the data of each event."""

    def __init__(self) -> None:
        self._pending = bytearray()
        self._data: list[bytes] = []

    def feed(self, chunk: bytes) -> list[bytes]:
        self._pending += chunk
        if b"\n" not in chunk:
            return []
        *lines, self._pending = self._pending.split(b"\n")
        events = []
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(bytes(line[5:]))
            elif self._data and not line.strip():
                if data := b"\n".join(self._data).strip():
                    events.append(data)
                self._data = []
        return events


def loads(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:  # Perhaps only a lone surrogate, which models do write.
        return json.loads(data)
