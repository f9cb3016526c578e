"""Text and ids that both databases can hold."""

import os
import re
import time

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ID = re.compile(r"[0-9a-f]{32}")


def storable(text: str) -> str:
    """The text with each NUL and lone surrogate replaced by U+FFFD."""
    if text.isascii() and "\x00" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def new_id() -> str:
    """An id that sorts by the time it was made and cannot be guessed."""
    return f"{time.time_ns() // 1000:013x}{os.urandom(10).hex()[1:]}"


def first_id_at(epoch_seconds: float) -> str:
    """A bound that sorts below every id made at this time or later."""
    return f"{max(0, int(epoch_seconds * 1_000_000)):013x}"


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None
