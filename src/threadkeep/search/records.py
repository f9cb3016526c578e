"""What search takes and returns."""

from dataclasses import dataclass, field
from typing import Literal

from threadkeep.core.records import Match


@dataclass(frozen=True, slots=True)
class Entry:
    """An agent as search sees it."""

    name: str
    description: str
    examples: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Decision:
    """Who takes a message. When nothing matched, `matches` holds the nearest agents."""

    agent: str | None
    routed_by: Literal["search", "follow_up"] | None
    matches: list[Match] = field(default_factory=list)
    tied: bool = False
