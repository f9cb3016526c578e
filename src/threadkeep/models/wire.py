"""What the providers' wire formats have in common."""

import hashlib
import json
import re
import secrets
import string
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import orjson

from threadkeep.core.messages import Message, ModelRequest, Segment, ToolCall
from threadkeep.core.records import Usage
from threadkeep.core.settings.models import Media, ModelSettings
from threadkeep.core.text import Json, storable

NO_TEXT = "(empty)"
_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")


@dataclass(slots=True)
class Completion:
    """A provider's response, before it is judged."""

    text: str
    usage: Usage
    calls: list[ToolCall] = field(default_factory=list)
    native: Json | None = None
    stop: Literal["done", "length", "refused", "malformed"] = "done"


class StreamCut(Exception):
    """A stream ended before the provider said that the answer was complete."""


@dataclass(frozen=True, slots=True)
class Extras:
    """The parts of a request that a model may refuse, and that it can do without."""

    media: tuple[Media, ...]
    reasoning: bool = True
    schema: bool = True


class Dialect(ABC):
    """One wire format. It turns requests into bytes and responses into completions, and does no I/O."""

    path: str

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.tag = f"{settings.binding} {settings.model}"

    @abstractmethod
    def body(self, request: ModelRequest, extras: Extras) -> bytes: ...

    @abstractmethod
    def messages(self, messages: Sequence[Message], extras: Extras, *, current: bool) -> list[Json]:
        """`current` is true for the turn under way, and false for history."""

    @abstractmethod
    def read(self, response: Json) -> Completion: ...

    @abstractmethod
    async def gather(self, events: AsyncIterator[Json], on_text: Callable[[str], None]) -> Json:
        """The response that a stream adds up to."""

    def native(self, message: Message, extras: Extras) -> Json:
        """What this very model attached to the message. No other model would accept it."""
        native = message.native
        return native if native and extras.reasoning and native.get("for") == self.tag else {}

    def assemble(
        self, fields: Json, first: list[Json], history: Sequence[Segment], turn: list[Json], extras: Extras
    ) -> bytes:
        """A request body. Each segment is encoded once; later requests only copy its bytes."""
        key = f"{self.tag} {self.settings.context_tokens} {extras.media} {extras.reasoning}"
        parts = [dumps(fields)[:-1], b',"messages":[', _items(first)]
        parts += [segment.encoded.get(key) or self._encode(segment, key, extras) for segment in history]
        parts += [dumps(turn)[1:], b"}"]
        return b"".join(parts)

    def _encode(self, segment: Segment, key: str, extras: Extras) -> bytes:
        encoded = segment.encoded[key] = _items(self.messages(segment.messages, extras, current=False))
        return encoded


def _items(values: list[Json]) -> bytes:
    return dumps(values)[1:-1] + b"," if values else b""


def dumps(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # A lone surrogate, or an integer beyond 64 bits.
        return storable(json.dumps(value, ensure_ascii=False)).encode()


def instructions(request: ModelRequest) -> str:
    """The system prompt. It repeats the output's schema, which many servers enforce without showing it to the model."""
    if request.output is None:
        return request.instructions.strip()
    schema = dumps(request.output).decode()
    return f"{request.instructions}\n\nAnswer with one JSON object, and nothing else, of this schema:\n{schema}".strip()


def read_usage(counts: Json, settings: ModelSettings) -> Usage:
    """From the `usage` of a response in any of the formats: Messages, Chat Completions or Responses."""
    details = counts.get("input_tokens_details") or counts.get("prompt_tokens_details") or {}
    # Only Anthropic has these two, and it leaves them out of input_tokens.
    read, written = counts.get("cache_read_input_tokens") or 0, counts.get("cache_creation_input_tokens") or 0
    sent = counts.get("prompt_tokens") or (counts.get("input_tokens") or 0) + read + written
    received = counts.get("completion_tokens") or counts.get("output_tokens") or 0
    return settings.usage(
        sent,
        max(received, (counts.get("total_tokens") or 0) - sent),  # Gemini counts thinking in the total only.
        details.get("cached_tokens") or read,
        details.get("cache_write_tokens") or written,
    )


def said(text: str) -> str:
    """Providers refuse a blank message."""
    return text if text and not text.isspace() else NO_TEXT


def new_call_id() -> str:
    """Nine letters and digits, which is the one form that every provider takes."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


def portable(name: str | None, pattern: re.Pattern[str] = _PORTABLE_ID) -> str:
    """An id or name from elsewhere, in a form that no provider refuses. The same text always gives the same form."""
    name = name or ""
    return name if pattern.fullmatch(name) else hashlib.sha256(storable(name).encode()).hexdigest()[:24]


_PORTABLE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


def call_name(call: ToolCall) -> str:
    """A model may call a tool that does not exist, by a name that its own provider then refuses in the history."""
    return portable(call.name, _PORTABLE_NAME)


def call_arguments(call: ToolCall) -> Json:
    """Servers parse the arguments of past calls, so broken ones go back inside an object."""
    return call.arguments if isinstance(call.arguments, dict) else {"invalid_json": call.arguments}


def read_arguments(raw: object) -> Json | str:
    text = storable(raw) if isinstance(raw, str) else dumps(raw or {}).decode()
    try:
        arguments = orjson.loads(text.strip() or "{}")
    except orjson.JSONDecodeError:
        return text
    return arguments if isinstance(arguments, dict) else text
