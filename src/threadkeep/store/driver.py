"""What the store asks of a database. Each statement is written once and runs on both.

Statements use `$1` for arguments and `NOW` for the database's clock, in milliseconds. Schemas may use `BYTES`, and
`SERIAL_KEY` for a rising primary key.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

Row = Any
"""Indexed by position or by column name."""


class Statement(NamedTuple):
    sql: str
    args: Sequence[Any] = ()
    unless: Callable[[], Exception] | None = None
    """When set, the statement must touch or return a row. If not, the transaction rolls back and raises this."""


class Driver(Protocol):
    """Every method raises `Unavailable` when the database is away or full. A transaction may then have committed."""

    async def fetch(self, sql: str, *args: Any) -> list[Row]:
        """Reads a few small rows by an index."""

    async def scan(self, sql: str, *args: Any) -> list[Row]:
        """Reads any amount, off the event loop."""

    async def transact(self, statements: Sequence[Statement], *, durable: bool = True) -> list[list[Row]]:
        """Runs all or none, and returns each statement's rows.

        Without `durable` the transaction survives our process, but not always a crash of the database's machine.
        """

    async def migrate(self, scripts: dict[int, str]) -> None:
        """Runs the scripts that have not run yet, once, however many servers start together."""

    async def signal(self, message: str) -> None:
        """Hints to the other servers that something changed. A hint may be lost, so listeners also poll."""

    async def listen(self, receive: Callable[[str], None]) -> None: ...

    async def close(self) -> None: ...
