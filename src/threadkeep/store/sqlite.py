"""The SQLite driver: WAL, one writer, and one commit for all the transactions that are ready together.

Small statements run on the event loop, where they cost less than a hop to a thread. Whatever may wait (a flush to
disk, another process's lock, a large write) runs on the writer's thread, except a quick flush that holds up no run.
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from threadkeep.core.errors import ProjectError, Unavailable
from threadkeep.store.driver import MIGRATIONS_TABLE, DiskFull, Row, Statement, pending_scripts, spell

_WORDS = {
    "NOW": "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
    "FOR_UPDATE": "",
    "SKIP_LOCKED": "",
    "FIND": "instr",
    "BYTES": "BLOB",
    "SERIAL_KEY": "INTEGER PRIMARY KEY AUTOINCREMENT",
    "CLUSTERED": "WITHOUT ROWID",
}
_LOCK_WAIT_SECONDS = 30
_LOOP_STATEMENTS = 64
_LOOP_BYTES = 256 * 1024
_LOOP_FLUSH_SECONDS = 0.001


@lru_cache(maxsize=1024)
def _translate(sql: str) -> str:
    return spell(sql, _WORDS).replace("$", "?")


def _explained(error: Exception) -> Exception:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_FULL:
        return DiskFull()
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
        return Unavailable(f"The database cannot be used: {error}.")
    return error


def _is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


def _when_unlocked(attempt: Callable[[], object]) -> None:
    """Waits for another process's lock in short steps, since SQLite's own back-off lets a busy writer starve us."""
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            attempt()
            return
        except sqlite3.OperationalError as error:
            if not _is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.001)


@dataclass(slots=True)
class _Job:
    statements: Sequence[Statement]
    durable: bool
    large: bool
    future: "asyncio.Future[list[list[Row]]]"
    rows: list[list[Row]] = field(default_factory=list)
    error: Exception | None = None


class SqliteDriver:
    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise ProjectError(f"Threadkeep needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}.")
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():  # Opening and closing a file drops every lock that this process has on it.
                path.touch(mode=0o600)
            self._writer = self._connect(timeout=0)
            _when_unlocked(lambda: self._writer.execute("PRAGMA journal_mode = WAL"))
            self._writer.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
                "PRAGMA journal_size_limit = 16777216;"
            )
        except (OSError, sqlite3.Error) as error:
            raise ProjectError(f"cannot be opened as a database: {error}.", file=path) from None
        self._reader = self._connect(timeout=_LOCK_WAIT_SECONDS)
        self._scanner = self._connect(timeout=_LOCK_WAIT_SECONDS)
        self._write_thread = ThreadPoolExecutor(1, "sqlite-write")
        self._scan_thread = ThreadPoolExecutor(1, "sqlite-scan")
        self._jobs: list[_Job] = []
        self._writing = False
        self._durable: bool | None = None
        self._flush_seconds = 2 * _LOOP_FLUSH_SECONDS
        self.is_quiet: Callable[[], bool] = lambda: False

    def _connect(self, *, timeout: float) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=timeout, isolation_level=None, check_same_thread=False, cached_statements=512
        )
        connection.row_factory = sqlite3.Row
        return connection

    async def fetch(self, sql: str, *args: Any) -> list[Row]:
        if not self._writing:  # Each commit empties the page cache of every connection but its own.
            with suppress(Unavailable):
                return self._read(self._writer, sql, args)
        return self._read(self._reader, sql, args)

    async def scan(self, sql: str, *args: Any) -> list[Row]:
        return await asyncio.get_running_loop().run_in_executor(self._scan_thread, self._read, self._scanner, sql, args)

    @staticmethod
    def _read(connection: sqlite3.Connection, sql: str, args: Sequence[Any]) -> list[Row]:
        try:
            return connection.execute(_translate(sql), args).fetchall()
        except sqlite3.OperationalError as error:
            raise _explained(error) from None

    async def transact(
        self, statements: Sequence[Statement], *, durable: bool = True, bulk: bool = False, frequent: bool = False
    ) -> list[list[Row]]:
        large = (
            bulk
            or len(statements) > _LOOP_STATEMENTS
            or sum([len(arg) for each in statements for arg in each.args if type(arg) in (str, bytes)]) > _LOOP_BYTES
        )
        job = _Job(statements, durable, large, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self._write_next()
        return await job.future

    def _write_next(self) -> None:
        if self._writing or not self._jobs:
            return
        jobs, self._jobs = self._jobs, []
        large = any(job.large for job in jobs)
        durable = large or any(job.durable for job in jobs)
        with self._failing(jobs):
            if large or not self._try_begin(durable):
                return self._in_thread(jobs, self._write_all)
            self._apply(jobs)
            if durable and not self._may_flush_here(jobs):
                return self._in_thread(jobs, self._commit)
            self._commit(jobs)
        self._report(jobs)

    def _may_flush_here(self, jobs: list[_Job]) -> bool:
        """On a fast disk a flush is quicker than waking the thread. But only the thread lets others join the next."""
        return len(jobs) == 1 and self._flush_seconds < _LOOP_FLUSH_SECONDS and self.is_quiet()

    def _in_thread(self, jobs: list[_Job], work: Callable[[list[_Job]], None]) -> None:
        loop = asyncio.get_running_loop()

        def write() -> None:
            with self._failing(jobs):
                work(jobs)
            with suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                loop.call_soon_threadsafe(written)

        def written() -> None:
            self._writing = False
            self._report(jobs)
            self._write_next()

        self._write_thread.submit(write)
        self._writing = True

    def _begin(self, durable: bool) -> None:
        if durable is not self._durable:
            # A checkpoint flushes too, so only commits on the writer's thread may start one.
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._writer.execute(f"PRAGMA wal_autocheckpoint = {1000 if durable else 0}")
            self._durable = durable
        self._writer.execute("BEGIN IMMEDIATE")

    def _try_begin(self, durable: bool) -> bool:
        try:
            self._begin(durable)
        except sqlite3.OperationalError as error:
            if _is_busy(error):
                return False
            raise
        return True

    def _write_all(self, jobs: list[_Job]) -> None:
        _when_unlocked(lambda: self._begin(True))
        self._apply(jobs)
        self._commit(jobs)

    def _apply(self, jobs: list[_Job]) -> None:
        execute, alone = self._writer.execute, len(jobs) == 1
        for job in jobs:
            if not alone:
                execute("SAVEPOINT job")
            try:
                for sql, args, unless in job.statements:
                    cursor = execute(_translate(sql), args)
                    job.rows.append(rows := cursor.fetchall())
                    if unless and not rows and cursor.rowcount < 1:
                        raise unless()
            except Exception as error:
                if alone or not self._writer.in_transaction:
                    raise
                job.error = _explained(error)
                execute("ROLLBACK TO job")
            if not alone:
                execute("RELEASE job")

    def _commit(self, jobs: list[_Job]) -> None:
        start = time.perf_counter()
        self._writer.execute("COMMIT")
        if self._durable:
            self._flush_seconds += (time.perf_counter() - start - self._flush_seconds) / 16

    @contextmanager
    def _failing(self, jobs: list[_Job]) -> Iterator[None]:
        """Turns an error into a rollback and the outcome of every job."""
        try:
            yield
        except Exception as error:
            with suppress(sqlite3.Error):
                self._writer.rollback()
            for job in jobs:
                job.error = _explained(error)

    @staticmethod
    def _report(jobs: list[_Job]) -> None:
        for job in jobs:
            if job.future.cancelled():
                continue
            if job.error:
                job.future.set_exception(job.error)
            else:
                job.future.set_result(job.rows)

    async def migrate(self, scripts: dict[int, str]) -> None:
        def run() -> None:
            _when_unlocked(lambda: self._begin(True))
            with self._writer:
                self._writer.execute(MIGRATIONS_TABLE)
                applied = {row[0] for row in self._writer.execute("SELECT number FROM migrations")}
                statement = ""
                # `executescript` would commit first, and so give up the lock.
                for line in "".join(pending_scripts(scripts, applied)).splitlines(keepends=True):
                    if sqlite3.complete_statement(statement := statement + line):
                        self._writer.execute(spell(statement, _WORDS))
                        statement = ""

        try:
            await asyncio.get_running_loop().run_in_executor(self._write_thread, run)
        except sqlite3.OperationalError as error:
            raise _explained(error) from None

    async def signal(self, message: str) -> None:
        """Processes that share a file have no channel but the file, which they poll."""

    async def listen(self, receive: Callable[[str], None]) -> None:
        """See `signal`."""

    async def close(self) -> None:
        while self._writing:
            await asyncio.sleep(0.005)
        self._write_thread.shutdown()
        self._scanner.interrupt()
        self._scan_thread.shutdown()
        for connection in (self._reader, self._scanner, self._writer):
            connection.close()
