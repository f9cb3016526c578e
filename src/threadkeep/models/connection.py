"""A provider's official SDK, used for its retries, authentication and stream parsing and for nothing else."""

import json
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager
from importlib import import_module
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

from threadkeep.core.settings.models import ModelSettings
from threadkeep.models.wire import Json

CONNECT_SECONDS = 20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connection:
    """Making one imports the SDK and reads certificates, so do it in a thread."""

    def __init__(self, settings: ModelSettings, key: str | None, path: str) -> None:
        import httpx2

        anthropic = settings.provider == "anthropic"
        self.sdk: Any = import_module("anthropic" if anthropic else "openai")
        parts = urlsplit(settings.base_url or settings.endpoint)
        http = self.sdk.DefaultAioHttpClient(
            # To aiohttp, 0 is no limit. Running turns are limited elsewhere, and a pool would only queue them.
            limits=httpx2.Limits(max_connections=0, keepalive_expiry=30),
            follow_redirects=False,
            trust_env=parts.hostname not in _LOOPBACK,
        )
        self._client = (self.sdk.AsyncAnthropic if anthropic else self.sdk.AsyncOpenAI)(
            # With no key at all, the SDK would look for the vendor's in the environment.
            api_key=key or "none",
            base_url=settings.endpoint,
            default_query=dict(parse_qsl(parts.query)),
            max_retries=settings.retries,
            timeout=httpx2.Timeout(settings.timeout_seconds, connect=min(CONNECT_SECONDS, settings.timeout_seconds)),
            http_client=http,
        )
        # The SDKs add headers from their own environment variables, which are meant for the vendor alone.
        self._client._custom_headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
        if not anthropic:
            self._client.admin_api_key = None
            if not (settings.provider == "openai" and settings.at_vendor):
                self._client.organization = self._client.project = None
        self._path = path
        self._raw = httpx2.Response
        self._stream = self.sdk.AsyncStream[object]

    async def post(self, body: bytes) -> Json:
        response = await self._client.post(self._path, cast_to=self._raw, content=body)
        return cast(Json, json.loads(response.content))

    async def stream(self, body: bytes) -> AbstractAsyncContextManager[AsyncIterator[Json]]:
        events = await self._client.post(self._path, cast_to=object, content=body, stream=True, stream_cls=self._stream)
        return cast(AbstractAsyncContextManager[AsyncIterator[Json]], events)

    async def aclose(self) -> None:
        await self._client.close()
