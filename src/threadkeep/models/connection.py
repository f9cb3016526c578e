"""A provider's official SDK, used for its transport, retries and stream parsing and for nothing else."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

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
        self._client = _with_fixed_request(client, headers)(
            api_key=key,
            base_url=settings.endpoint,
            default_query=dict(parse_qsl(parts.query)),
            http_client=self.sdk.DefaultAioHttpClient(
                # To aiohttp, 0 is no limit. Running turns are limited elsewhere, and a pool would only queue them.
                limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),
                follow_redirects=False,
                trust_env=parts.hostname not in _LOOPBACK,
                event_hooks={"response": [_give_up_long_waits]},
            ),
        )
        seconds = settings.timeout_seconds
        timeout = httpx2.Timeout(seconds, connect=min(CONNECT_SECONDS, seconds))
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


def _with_fixed_request(client: Any, headers: dict[str, str]) -> Any:
    import httpx2

    class Client(client):  # type: ignore[misc]
        # The SDK's own would add headers from its environment variables, which are meant for the vendor alone.
        default_headers = headers
        _first: httpx2.Request | None = None

        def _build_request(self, options: Any, **more: Any) -> httpx2.Request:
            """Our requests differ only in their bodies, and building the rest anew is a third of a call's cost."""
            if self._first is None:
                self._first = super()._build_request(options.model_copy(update={"content": b""}), **more)
                self._first.headers.pop("content-length", None)
            first = self._first
            return httpx2.Request(
                "POST", first.url, headers=first.headers, content=options.content, extensions=first.extensions
            )

    return Client
