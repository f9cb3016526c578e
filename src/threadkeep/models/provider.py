"""Requests to a provider's server, for the SDKs and for a harness's relay alike."""

import asyncio
from collections.abc import Mapping
from functools import cache
from ssl import SSLContext
from urllib.parse import urlsplit

import aiohttp
from yarl import URL

from threadkeep.core.network import is_loopback, new_session
from threadkeep.core.settings.models import ModelSettings

_CONNECT_SECONDS = 20
_KEEP_ALIVE_SECONDS = 30


class Provider:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._headers = {name.lower(): value.get_secret_value() for name, value in settings.headers.items()}
        self._session: aiohttp.ClientSession | None = None

    def url(self, path: str) -> URL:
        query = urlsplit(self._settings.base_url or "").query
        return URL(self._settings.endpoint + path + (f"?{query}" if query else ""))

    async def post(self, url: URL, headers: Mapping[str, str], body: bytes) -> aiohttp.ClientResponse:
        """The model's own `headers` go over these, whose names are in lower case. Release the response when done."""
        session, sent = self._session or await self._open(), {**headers, **self._headers}
        try:
            return await session.post(url, data=body, headers=sent, allow_redirects=False)
        except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError) as error:
            if isinstance(error, aiohttp.ClientConnectorError):
                raise
        # A kept connection had just been closed, as llama.cpp does after each stream. That needs no wait.
        return await session.post(url, data=body, headers=sent, allow_redirects=False)

    async def _open(self) -> aiohttp.ClientSession:
        endpoint, seconds = self._settings.endpoint, self._settings.timeout_seconds
        tls = await asyncio.to_thread(_certificates) if endpoint.startswith("https:") else True
        if self._session is None:
            timeout = aiohttp.ClientTimeout(sock_connect=min(_CONNECT_SECONDS, seconds), sock_read=seconds)
            self._session = new_session(sdk_proxy(endpoint), timeout, ssl=tls, keepalive_timeout=_KEEP_ALIVE_SECONDS)
        return self._session

    async def aclose(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()


def sdk_proxy(url: str) -> str | None:
    """The environment's proxy as the SDKs choose it, with `ALL_PROXY`, and with address ranges in `NO_PROXY`."""
    import httpx2
    from httpx2._utils import URLPattern, get_environment_proxies

    if is_loopback(url):
        return None
    proxies = {URLPattern(pattern): proxy for pattern, proxy in get_environment_proxies().items()}
    return next((proxies[pattern] for pattern in sorted(proxies) if pattern.matches(httpx2.URL(url))), None)


@cache
def _certificates() -> SSLContext:
    """Those that the SDKs trust. Reading them is slow."""
    import httpx2

    return httpx2.create_ssl_context()
