"""What went wrong with a provider, in words for the person who sent the message."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from threadkeep.core.errors import ContextOverflow, ModelError
from threadkeep.core.settings.models import PROVIDERS, ModelSettings
from threadkeep.core.text import storable

_OVERFLOW = re.compile(
    r"context[_ ]length|context[_ ]window|context[_ ]size|context limit|(prompt|input) is too long|prompt too long"
    r"|maximum (prompt|model) length|input token count|input tokens exceed|reduce the length|request too large for",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"api[_ ]key", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient (credits|balance)", re.IGNORECASE)
_LIKE_A_KEY = re.compile(r"\b(sk-|AIza)[\w*.-]+")
_DETAIL_CHARACTERS = 300


@dataclass
class Refusal(Exception):
    """An error that the provider sent, with an HTTP status or inside a response."""

    status: int
    text: str
    kind: str = ""

    @classmethod
    def read(cls, status: int, body: Any) -> "Refusal":
        if isinstance(body, list) and body:  # Gemini wraps its errors in a list.
            body = body[0]
        if isinstance(body, dict):
            body = body.get("error") or body
        if not isinstance(body, dict):
            text = str(body or "")
            return cls(status, "" if text.lstrip().startswith("<") else text)
        if status == 200 and isinstance(body.get("code"), int):
            status = body["code"]
        text = str(body.get("message") or body.get("detail") or "")
        if isinstance(more := body.get("metadata"), dict) and more.get("raw"):  # OpenRouter's upstream error.
            text += f": {more['raw']}"
        return cls(status, text, f"{body.get('type') or ''} {body.get('code') or ''} {body.get('param') or ''}")

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        return pattern.search(f"{self.text[:2000]} {self.kind}") is not None

    @property
    def is_overflow(self) -> bool:
        return self.status == 413 or (self.status not in (401, 403) and self.mentions(_OVERFLOW))


def explain_refusal(refusal: Refusal, settings: ModelSettings, key: str | None) -> ModelError:
    name, status = f"The model {settings.model}", refusal.status
    if refusal.is_overflow:
        return ContextOverflow(f"The request is too long for the model {settings.model}.")
    if status == 401 or (status in (400, 403) and refusal.mentions(_BAD_KEY)):
        # The provider's own words are left out: they often quote part of the key.
        if key is None:
            return ModelError(f"{name} needs a key. Set its api_key in threadkeep.yaml.", code="model_key")
        where = "its api_key in threadkeep.yaml" if settings.api_key else PROVIDERS[settings.provider].key_variable
        return ModelError(f"{name} did not accept the key. Check {where}.", code="model_key")
    if status == 402 or refusal.mentions(_NO_CREDIT):
        return ModelError(f"{name} is out of credit. Check the billing of the provider's account.", code="model_credit")
    if status == 429 or "rate_limit" in refusal.kind:
        return ModelError(f"{name} is over its rate limit (429). Try again in a moment.", code="model_rate_limit")
    detail = _without(_secrets(settings, key), refusal.text)
    said = f" The provider said: {detail}" if detail else ""
    if status == 404 or 300 <= status < 400:
        return ModelError(f"{name} was not found (HTTP {status}). Check its model and base_url.{said}")
    if status >= 500 or status == 200:
        when = "while it answered" if status == 200 else f"(HTTP {status})"
        return ModelError(f"{name} failed {when}. Try again in a moment.{said}", code="model_unavailable")
    return ModelError(f"{name} refused the request (HTTP {status}).{said}")


def explain_silence(error: BaseException | None, settings: ModelSettings) -> ModelError:
    """For a connection that failed. The SDKs call a dropped connection a timeout, so the first cause decides."""
    import aiohttp

    name = f"The model {settings.model}"
    while error is not None and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    if isinstance(error, aiohttp.SocketTimeoutError):
        text = f"{name} timed out: it sent nothing for {settings.timeout_seconds:g} seconds (timeout_seconds)."
        return ModelError(text, code="model_timeout")
    if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
        why = "its TLS connection failed" if isinstance(error, aiohttp.ClientSSLError) else "it cannot be reached"
        text = f"{name} is at {urlsplit(settings.endpoint).netloc}, and {why}. Check its server and its base_url."
        return ModelError(text, code="model_unavailable")
    return ModelError(f"{name} broke off before its answer was complete. Try again.", code="model_unavailable")


def _secrets(settings: ModelSettings, key: str | None) -> list[str]:
    headers = [word for value in settings.headers.values() for word in value.get_secret_value().split()]
    query = [value for _, value in parse_qsl(urlsplit(settings.base_url or "").query)]
    return [secret for secret in (key, *headers, *query) if secret]


def _without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, "…")
    text = _LIKE_A_KEY.sub("…", " ".join(text[: 10 * _DETAIL_CHARACTERS].split()))
    return storable(text[:_DETAIL_CHARACTERS])
