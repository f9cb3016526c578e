"""A provider's official SDK, used for its transport, retries and stream parsing and for nothing else."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, cast
from urllib.parse import urlsplit

from threadkeep.core.settings.models import ModelSettings
from threadkeep.models.wire import Json

CONNECT_SECONDS = 20
LONGEST_WAIT_SECONDS = 60
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connection:
    """Making one imports the SDK and reads certificates, so do it in a thread."""

    def __init__(self, settings: ModelSettings, key: str | None, path: str) -> None:
        import httpx2

        key = key or "none"  # With no key at all, the SDK would look for the vendor's in the environment.
        headers = {
            "accept": "application/json",
            "accept-encoding": "gzip",
            "authorization": f"Bearer {key}",
            "content-type": "application/json",
            "user-agent": "threadkeep",
        }
        if settings.provider == "anthropic":
            self.sdk: Any = import_module("anthropic")
            client = self.sdk.AsyncAnthropic
            headers["anthropic-version"] = import_module("anthropic._constants").ANTHROPIC_API_VERSION
        else:
            self.sdk = import_module("openai")
            client = self.sdk.AsyncOpenAI
        headers |= {name.lower(): value.get_secret_value() for name, value in settings.headers.items()}
        parts = urlsplit(settings.base_url or settings.endpoint)
        seconds = settings.timeout_seconds
        timeout = httpx2.Timeout(seconds, connect=min(CONNECT_SECONDS, seconds))
        url = httpx2.URL(settings.endpoint + path + (f"?{parts.query}" if parts.query else ""))
        fixed_headers, extensions = httpx2.Headers(headers), {"timeout": timeout.as_dict()}

        class Client(client):  # type: ignore[misc,valid-type]
            def _build_request(self, options: Any, **_: Any) -> httpx2.Request:
                """The SDK's own takes a third of a call's time, and adds headers from the vendor's variables."""
                return httpx2.Request(
                    "POST", url, headers=fixed_headers, content=options.content, extensions=extensions
                )

        self._client = Client(
            api_key=key,
            base_url=settings.endpoint,
            http_client=_resending(self.sdk.DefaultAioHttpClient)(
                # To aiohttp, 0 is no limit. Running turns are limited elsewhere, and a pool would only queue them.
                limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),
                follow_redirects=False,
                trust_env=parts.hostname not in _LOOPBACK,
                event_hooks={"response": [_give_up_long_waits]},
            ),
        )
        self._options = {"max_retries": settings.retries, "timeout": timeout, "headers": {}}
        self._path = path
        self._raw = httpx2.Response
        self._stream = self.sdk.AsyncStream[object]

    async def post(self, body: bytes) -> Json:
        response = await self._client.post(self._path, cast_to=self._raw, content=body, options=self._options)
        return cast(Json, json.loads(response.content))

    async def stream(self, body: bytes, gather: Callable[[AsyncIterator[Json]], Awaitable[Json]]) -> Json:
        events = await self._client.post(
            self._path, cast_to=object, content=body, options=self._options, stream=True, stream_cls=self._stream
        )
        async with events:
            if events.response.headers.get("content-type", "").startswith(("application/json", "text/html")):
                raise ValueError("not an event stream")
            return await gather(events)

    async def aclose(self) -> None:
        await self._client.close()


async def _give_up_long_waits(response: Any) -> None:
    """The SDKs wait as long as a provider asks, which can be an hour. A person would rather be told."""
    if response.status_code >= 400:
        with suppress(ValueError):
            if float(response.headers.get("retry-after", 0)) > LONGEST_WAIT_SECONDS:
                response.headers["x-should-retry"] = "false"


def _resending(http_client: Any) -> Any:
    import aiohttp
    import httpx2

    class Resending(http_client):  # type: ignore[misc]
        async def send(self, request: httpx2.Request, **options: Any) -> Any:
            """A kept connection may have just been closed, as llama.cpp does after each stream. That needs no wait."""
            try:
                return await super().send(request, **options)
            except httpx2.TransportError as error:
                closed = isinstance(error.__cause__, aiohttp.ServerDisconnectedError | aiohttp.ClientOSError)
                if not closed or isinstance(error.__cause__, aiohttp.ClientConnectorError):
                    raise
            return await super().send(request, **options)

    return Resending
