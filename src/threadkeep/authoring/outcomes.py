"""The ways in which an agent ends its turn."""

from dataclasses import dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True, eq=False)
class Ask:
    """Ends the turn with a question. `run.ask` makes one."""

    text: str
    schema: dict[str, Any]
    continuation: str
    arguments: dict[str, Any]
    values: list[Any] | None = None
    """What each choice stands for, in the order of the schema's `enum`."""
    to: str | None = None


@dataclass(frozen=True, eq=False)
class Reply:
    """Hands the rest of the turn to the model. `run.reply` makes one."""

    instructions: str


Outcome: TypeAlias = str | Ask | Reply
