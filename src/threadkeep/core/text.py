"""Text, JSON and ids that both databases can hold."""

import hashlib
import os
import re
import time
from datetime import UTC, datetime
from typing import Any

import orjson

from threadkeep.core.errors import InvalidInput

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ID = re.compile(r"[0-9a-f]{32}")


def storable(text: str) -> str:
    """The text with each NUL and lone surrogate replaced by U+FFFD."""
    if text.isascii() and "\x00" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def check_idempotency_key(key: str) -> str:
    if not 0 < len(key) <= 1000 or storable(key) != key:
        raise InvalidInput("An idempotency key must be from 1 to 1,000 characters of text.")
    return key


def to_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def digest(*parts: Any) -> str:
    """A short hash that differs whenever any of the JSON values does."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def from_millis(millis: int) -> datetime:
    return datetime.fromtimestamp(millis / 1000, UTC)


def new_id() -> str:
    """An id that sorts by the time it was made and cannot be guessed."""
    return f"{time.time_ns() // 1000:013x}{os.urandom(10).hex()[1:]}"


def made_at(id: str) -> datetime:
    return from_millis(int(id[:13], 16) // 1000)


def first_id_at(epoch_seconds: float) -> str:
    """A bound that sorts below every id made at this time or later."""
    return f"{max(0, int(epoch_seconds * 1_000_000)):013x}"


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def check_depth(value: Any, limit: int) -> None:
    """Refuses JSON that nests more than `limit` levels."""
    level = [value]
    for _ in range(limit + 1):
        if not (nested := [each for each in level if isinstance(each, dict | list)]):
            return
        level = [item for each in nested for item in (each.values() if isinstance(each, dict) else each)]
    raise InvalidInput(f"The JSON nests more than {limit} levels (limits.json_depth).", code="too_deep")
