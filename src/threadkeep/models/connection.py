"""A provider's official SDK, used for its retries, errors and stream parsing and for nothing else.

Importing this is slow, and so is making a `Connection`: do both in a thread.
"""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import aiohttp
import httpx2

from threadkeep.core.settings.models import ModelSettings
from threadkeep.core.text import Json
from threadkeep.models.provider import Provider

LONGEST_WAIT_SECONDS = 60
_NO_BODY = httpx2.ByteStream(b"")


class Connection:
    def __init__(self, settings: ModelSettings, key: str | None, path: str) -> None:
        key = key or "none"  # With no key at all, the SDK would look for the vendor's in the environment.
        headers = {"accept": "application/json", "accept-encoding": "gzip", "authorization": f"Bearer {key}"}
        headers |= {"content-type": "application/json", "user-agent": "threadkeep"}
        self.sdk: Any = import_module("anthropic" if settings.provider == "anthropic" else "openai")
        if settings.provider == "anthropic":
            headers["anthropic-version"] = self.sdk._constants.ANTHROPIC_API_VERSION
        url = httpx2.URL(settings.endpoint + path)

        class Client(self.sdk.AsyncClient):  # type: ignore[misc,name-defined]
            def _build_request(self, options: Any, **_: Any) -> httpx2.Request:
                """The SDK's own takes a third of a call's time, and adds headers from the vendor's variables."""
                return httpx2.Request("POST", url, stream=_NO_BODY, extensions={"body": options.content})

        sender = _Sender(Provider(settings), path, headers)
        self._client = Client(api_key=key, base_url=settings.endpoint, http_client=sender)
        self._options = self.sdk._models.FinalRequestOptions.construct(
            method="post", url=path, max_retries=settings.retries, timeout=None, headers={}, idempotency_key="unsent"
        )
        self._stream = self.sdk.AsyncStream[object]

    async def post(self, body: bytes) -> Json:
        response = await self._client.request(httpx2.Response, self._options.model_copy(update={"content": body}))
        found: Json = json.loads(response.content)
        return found

    async def stream(self, body: bytes, gather: Callable[[AsyncIterator[Json]], Awaitable[Json]]) -> Json:
        options = self._options.model_copy(update={"content": body})
        async with await self._client.request(object, options, stream=True, stream_cls=self._stream) as events:
            if events.response.is_closed:  # It came whole.
                raise ValueError("not an event stream")
            return await gather(events)

    async def aclose(self) -> None:
        await self._client.close()


class _Sender(httpx2.AsyncClient):
    """Hands the SDK's requests straight to aiohttp. The layers that httpx puts between would cost as much again."""

    def __init__(self, provider: Provider, path: str, headers: dict[str, str]) -> None:
        super().__init__(transport=httpx2.AsyncBaseTransport(), trust_env=False)
        self._provider, self._url, self._sent_headers = provider, provider.url(path), headers

    async def send(self, request: httpx2.Request, *, stream: bool = False, **_: Any) -> httpx2.Response:
        try:
            answer = await self._provider.post(self._url, self._sent_headers, request.extensions["body"])
            if answer.status >= 300:
                return await _refusal(answer, request)
            if stream and answer.content_type not in ("application/json", "text/html"):
                return httpx2.Response(200, stream=_Body(answer), request=request)
            return httpx2.Response(200, content=await answer.read(), request=request)
        except aiohttp.ClientError as error:
            raise httpx2.NetworkError(type(error).__name__, request=request) from error

    async def aclose(self) -> None:
        await self._provider.aclose()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, answer: aiohttp.ClientResponse) -> None:
        self._answer = answer

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            while chunk := await self._answer.content.readany():
                yield chunk
        except aiohttp.ClientError as error:
            raise httpx2.NetworkError(type(error).__name__) from error

    async def aclose(self) -> None:
        self._answer.release()


async def _refusal(answer: aiohttp.ClientResponse, request: httpx2.Request) -> httpx2.Response:
    headers = httpx2.Headers(answer.raw_headers)
    headers.pop("content-encoding", None)  # aiohttp has undone it.
    with suppress(ValueError):
        # The SDKs wait as long as a provider asks, which can be an hour. A person would rather be told.
        if float(headers.get("retry-after", 0)) > LONGEST_WAIT_SECONDS:
            headers["x-should-retry"] = "false"
    content = b""
    with suppress(aiohttp.ClientError):  # The status says enough.
        content = await answer.read()
    return httpx2.Response(answer.status, headers=headers, content=content, request=request)
