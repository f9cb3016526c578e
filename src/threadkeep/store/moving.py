"""Copying a SQLite store: to a backup, or into PostgreSQL."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from threadkeep.core.errors import Conflict, InvalidInput, Unavailable
from threadkeep.store import migrations
from threadkeep.store.driver import Driver
from threadkeep.store.sqlite import SqliteDriver
from threadkeep.store.sqlite_dialect import is_locked


def back_up(source: Path, target: Path) -> None:
    """One consistent file, while servers go on writing. It changes nothing in the source, so it suits any version."""
    if target.exists():
        raise Conflict(f"{target} already exists. Give the backup a new name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
        (partial := Path(folder, "partial")).touch(mode=0o600)
        try:
            with closing(sqlite3.connect(source, timeout=30)) as connection:
                connection.execute("VACUUM INTO ?", (str(partial.absolute()),))
        except sqlite3.Error as error:
            raise Unavailable(f"The backup failed: {error}.") from None
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.rename(target)


def _tables(sqlite: sqlite3.Connection) -> list[str]:
    """Each after those that it refers to."""
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'migrations'"
    parents = {
        name: {row[0] for row in sqlite.execute('SELECT "table" FROM pragma_foreign_key_list(?)', (name,))} - {name}
        for (name,) in sqlite.execute(sql).fetchall()
    }
    return list(TopologicalSorter(parents).static_order())


def _records(rows: sqlite3.Cursor, types: list[str]) -> Iterator[list[Any]]:
    flags = [index for index, kind in enumerate(types) if kind == "boolean"]
    for row in map(list, rows):
        for index in flags:
            row[index] = None if row[index] is None else bool(row[index])
        yield row


async def _copy(sqlite: sqlite3.Connection, postgres: Any, table: str) -> int:
    columns = await postgres.fetch(
        """SELECT column_name, data_type, is_identity = 'YES' FROM information_schema.columns
           WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position""",
        table,
    )
    if not columns:
        raise Conflict(f"The SQLite file has a table {table!r} that is not Threadkeep's. Move or drop it first.")
    await postgres.execute(f'LOCK TABLE "{table}"')
    if await postgres.fetchval(f'SELECT 1 FROM "{table}" LIMIT 1'):
        raise Conflict(f"The PostgreSQL database is not empty: it has {table}. Move into a new one.")
    names, types, _ = map(list, zip(*columns, strict=True))
    rows = sqlite.execute('SELECT "{}" FROM "{}"'.format('", "'.join(names), table))
    status = await postgres.copy_records_to_table(table, columns=names, records=_records(rows, types))
    for name in (name for name, _, is_serial in columns if is_serial):
        for (last,) in sqlite.execute("SELECT seq FROM sqlite_sequence WHERE name = ? AND seq > 0", (table,)):
            await postgres.execute("SELECT setval(pg_get_serial_sequence($1, $2), $3)", table, name, last)
    await postgres.execute(f'ANALYZE "{table}"')
    return int(status.split()[-1])


async def move(source: Path, url: str) -> dict[str, int]:
    """Copies every table in one transaction, and returns how many rows each had. The source keeps its data."""
    import asyncpg

    from threadkeep.store.postgres import PostgresDriver

    if not url.startswith(("postgres://", "postgresql://")):
        raise InvalidInput("The database to move to must be a postgresql:// URL.")
    _alone_with(source).close()
    await _migrate(await PostgresDriver.open(url, connections=1, stall_seconds=600))
    await _migrate(SqliteDriver(source))
    with closing(_alone_with(source)) as sqlite:
        postgres = await asyncpg.connect(url)
        try:
            async with postgres.transaction():
                return {table: await _copy(sqlite, postgres, table) for table in _tables(sqlite)}
        except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise Unavailable(f"The move failed: {error}. The SQLite file still has everything.") from None
        finally:
            postgres.terminate()


async def _migrate(db: Driver) -> None:
    try:
        await db.migrate(migrations())
    finally:
        await db.close()


def _alone_with(source: Path) -> sqlite3.Connection:
    """A server that went on writing to the old file would lose those turns."""
    connection = sqlite3.connect(source, timeout=0, isolation_level=None)
    try:
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        connection.close()
        if is_locked(error):
            raise Conflict("The SQLite file is in use. Stop the server, and then move.") from None
        raise Unavailable(f"{source} cannot be read: {error}.") from None
    return connection
