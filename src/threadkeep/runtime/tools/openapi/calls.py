"""Sending a request to an API: credentials, redirects, a bounded response, and a write that is sent at most once."""

import asyncio
import base64
import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, quote_plus, urlencode

import aiohttp
from yarl import URL

from threadkeep.authoring import Run, ToolError
from threadkeep.authoring.apis import ApiError
from threadkeep.core.errors import TooLarge, Unavailable
from threadkeep.core.i18n import tr
from threadkeep.core.network import new_session, origin_of
from threadkeep.core.outgoing import certificates, http_proxy
from threadkeep.core.settings.apis import ApiSettings
from threadkeep.core.text import to_json
from threadkeep.runtime.tools.openapi.requests import Request

log = logging.getLogger("threadkeep.apis")

_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 20
_NOT_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
_TEXT = re.compile(r"^text/|json|xml|yaml|javascript|urlencoded|^$")
_NO_SECRET = re.compile(r"accept.*|content-type|user-agent|.*version|format|lang(uage)?|locale", re.IGNORECASE)
_SHORTEST_SECRET = 6
"""Hiding a shorter text would mangle ordinary words and numbers."""


class _Dropped(Exception):
    """The connection broke after the request may have been sent."""


async def _never_again(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp sends a PUT or a DELETE again when it sees one of these errors, so it is not shown them."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        if isinstance(error, _NOT_SENT):
            raise
        raise _Dropped from None


@dataclass
class _Response:
    status: int = 0
    location: str = ""
    media_type: str = ""
    charset: str = "utf-8"
    body: bytes = b""
    is_whole: bool = False

    def succeeded(self, writes: bool) -> bool:
        return 200 <= self.status < 300 or (writes and self.status == 303)  # The latter points at the write's result.

    @property
    def text(self) -> str:
        return self.body.decode(self.charset, "replace").removeprefix("\ufeff")

    @property
    def data(self) -> Any:
        """The body's JSON, or else its text or its bytes. None if there is none."""
        if "json" in self.media_type:
            with suppress(ValueError):
                return json.loads(self.text)
        return (self.text if _TEXT.search(self.media_type) else self.body) or None


class Caller:
    """Calls one API. No error of the HTTP library gets out, since its text may hold the address and so a key."""

    def __init__(self, name: str, url: str, settings: ApiSettings) -> None:
        self._name, self._settings, self._url = name, settings, str(URL(url)).rstrip("/")
        self._headers = {name.lower(): value.get_secret_value() for name, value in settings.headers.items()}
        self._query = {name: value.get_secret_value().strip() for name, value in settings.query.items()}
        preset = (*self._headers.items(), *self._query.items())
        self._secrets = {form for name, value in preset if not _NO_SECRET.fullmatch(name) for form in _forms(value)}
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def aclose(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def call(self, run: Run[Any], request: Request, *, writes: bool) -> str:
        """The response as text for the model. It raises `ToolError` for a refusal.

        A write whose outcome is unknown fails the turn instead. The model then cannot repeat it by itself, and the next
        attempt has the same effect key.
        """
        response, tokens = await self._as_user(run, request, writes=writes, again_after_401=not writes)
        status = response.status
        text = self._text(response, {*self._secrets, *(form for token in tokens for form in _forms(token))})
        if response.succeeded(writes):
            return text or f"Done (HTTP {status})."
        if response.location and 300 <= status < 400:
            what = "A write is never sent again" if writes else "It leads to another host, or in a circle"
            raise ToolError(f"The API answered with a redirect (HTTP {status}). {what}, so it was not followed.")
        if writes and status == 401 and len(set(tokens)) > 1:
            text = f"It refused the user's token, which has now been renewed, so make the call again. {text}"
        raise ToolError(f"The API answered with HTTP {status}. {text}".strip())

    async def fetch(self, run: Run[Any], request: Request, *, writes: bool) -> Any:
        """The response as data for an agent's own code. It raises `ApiError` for a refusal."""
        try:
            response, _ = await self._as_user(run, request, writes=writes, again_after_401=True)
        except ToolError as error:
            log.warning("%s", error)
            message = tr("The service “{api}” is not available. Please try again later.", api=self._name)
            raise Unavailable(message, code="api_unavailable") from None
        if not response.succeeded(writes):
            raise ApiError(self._name, response.status, response.data if response.is_whole else None)
        if response.is_whole:
            return response.data
        if len(response.body) < (limit := self._settings.response_bytes):
            raise self._unknown_outcome("broke off its answer")
        raise TooLarge(f"The response is larger than {limit:,} bytes (apis.{self._name}.response_bytes).")

    async def _as_user(
        self, run: Run[Any], request: Request, *, writes: bool, again_after_401: bool
    ) -> tuple[_Response, list[str]]:
        """The response, and the user's tokens for the API's connection: a second one if it refused the first."""
        connection = self._settings.connection
        tokens = [await run.token(connection)] if connection else []
        response = await self._exchange(request, tokens, writes)
        if connection and response.status == 401:
            tokens.append(await run.token(connection, refresh=True))
            if again_after_401:
                response = await self._exchange(request, tokens, writes)
        if writes and response.status >= 500 and response.status not in (501, 503):
            raise self._unknown_outcome(f"failed with HTTP {response.status}")
        return response, tokens

    async def _exchange(self, request: Request, tokens: list[str], writes: bool) -> _Response:
        headers = {"accept": "application/json, */*;q=0.5", **{k.lower(): v for k, v in request.headers.items()}}
        headers |= self._headers | ({"authorization": f"Bearer {tokens[-1]}"} if tokens else {})
        query = urlencode([*request.query, *self._query.items()], quote_via=quote)
        mark = "&" if "?" in request.path else "?"
        url, response = URL(self._url + request.path + (mark + query) * bool(query), encoded=True), _Response()
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                for _ in range(1 + _MOST_REDIRECTS):
                    await self._send(request, url, headers, writes, response := _Response())
                    if writes or (target := self._redirected(url, response)) is None:
                        break
                    url = target
        except _NOT_SENT as error:
            why = "has a certificate that is not trusted" * isinstance(error, aiohttp.ClientSSLError)
            raise ToolError(f"The API {self._name!r} {why or 'cannot be reached'}. Nothing was sent.") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, _Dropped, TimeoutError) as error:
            late = f"did not answer within {self._settings.timeout_seconds:g} seconds"
            what = late if isinstance(error, TimeoutError) else "broke off its answer"
            if not writes:
                raise ToolError(f"The API {self._name!r} {what}.") from None
            if not response.status:  # With a status, what became of the write is known.
                raise self._unknown_outcome(what) from None
        return response

    async def _send(self, request: Request, url: URL, headers: dict[str, str], writes: bool, into: _Response) -> None:
        session, limit = await self._session(writes), self._settings.response_bytes
        async with session.request(
            request.method,
            url,
            headers=headers,
            data=request.body,
            allow_redirects=False,
            skip_auto_headers=["Content-Type"],
            middlewares=[_never_again] if writes else [],
        ) as reply:
            into.status, into.location = reply.status, reply.headers.get("location", "")
            into.media_type = reply.content_type if "content-type" in reply.headers else ""
            with suppress(LookupError):
                "a".encode(charset := reply.charset or "utf-8")  # It fails unless that is an encoding of text.
                into.charset = charset
            chunks, size = [], 0
            while size <= limit and (chunk := await reply.content.read(limit + 1 - size)):
                chunks.append(chunk)
                size += len(chunk)
            into.body, into.is_whole = b"".join(chunks)[:limit], size <= limit

    async def _session(self, writes: bool) -> aiohttp.ClientSession:
        """Each write has a new connection. A kept one may just have been closed, and leave the write in doubt."""
        if writes not in self._sessions:
            tls = {"ssl": await asyncio.to_thread(certificates)} if self._url.startswith("https:") else {}
            if writes not in self._sessions:
                timeout = aiohttp.ClientTimeout(sock_connect=min(_CONNECT_SECONDS, self._settings.timeout_seconds / 2))
                self._sessions[writes] = new_session(http_proxy(self._url), timeout, force_close=writes, **tls)
        return self._sessions[writes]

    def _redirected(self, url: URL, response: _Response) -> URL | None:
        """Where a read goes next. It never leaves the API's own scheme, host and port."""
        if response.status in (301, 302, 303, 307, 308) and response.location:
            with suppress(ValueError):
                if origin_of(str(target := url.join(URL(response.location)))) == origin_of(self._url):
                    return target.update_query(self._query) if self._query else target
        return None

    @staticmethod
    def _text(response: _Response, secrets: Iterable[str]) -> str:
        """Some APIs repeat a credential, in an error or in a link to the next page."""
        if not _TEXT.search(response.media_type):
            return f"[The response is {response.media_type[:100]}, which cannot be shown.]" * bool(response.body)
        text = response.text
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "[hidden]")
            if not response.is_whole:  # The cut may have gone through one.
                text = next((text[:-n] for n in range(len(secret), 0, -1) if text.endswith(secret[:n])), text)
        if response.is_whole:
            return text
        return f"[This is only the start of the response, {len(response.body):,} bytes of it.]\n{text}"

    def _unknown_outcome(self, what: str) -> Unavailable:
        log.warning("The API %r %s, so the outcome of a write is not known.", self._name, what)
        message = tr(
            "The service “{api}” gave no clear answer, so the change may or may not have been made.", api=self._name
        )
        return Unavailable(message, code="api_outcome_unknown")


def _forms(credential: str) -> Iterator[str]:
    """A credential and its parts, as each may be written in a response."""
    parts = [credential, last := credential.rpartition(" ")[2], *re.findall(r"=([^;]+)", credential)]
    if credential.lower().startswith("basic "):
        with suppress(ValueError):
            user, _, password = base64.b64decode(last).decode().partition(":")
            parts.append(password or user)
    for part in parts:
        if len(part) >= _SHORTEST_SECRET:
            in_json = to_json(part)[1:-1]
            yield from (part, quote(part, safe=""), quote_plus(part), quote(part), in_json, in_json.replace("/", "\\/"))
