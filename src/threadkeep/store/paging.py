"""Cursors: the sort key of the last item on a page."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from threadkeep.core.errors import InvalidInput

T = TypeVar("T")
Key = tuple[int, str]

FIRST: Key = (0, "")
LAST: Key = (2**62, "g")  # Ids are hexadecimal.
MAX_PAGE = 1000


def start(cursor: str | None, limit: int, default: Key) -> Key:
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"`limit` must be from 1 to {MAX_PAGE}.")
    if not cursor:
        return default
    if found := re.fullmatch(r"([0-9]{1,18})\.([0-9a-f]{0,32})", cursor):
        return int(found[1]), found[2]
    raise InvalidInput("`cursor` must be the `next` of an earlier page.")


def page(items: Sequence[T], limit: int, key: Callable[[T], Key]) -> tuple[Sequence[T], str | None]:
    """A page and its `next`, from a query that asked for one item more than the limit."""
    if len(items) <= limit:
        return items, None
    return items[:limit], "{}.{}".format(*key(items[limit - 1]))
