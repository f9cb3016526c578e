"""Volumes: a manifest of paths over blobs, which are stored in chunks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

from threadkeep.core.errors import Conflict, TooLarge
from threadkeep.core.settings.limits import MB, Limits
from threadkeep.core.text import digest
from threadkeep.store import conversations
from threadkeep.store.driver import Driver, Row, Statement

T = TypeVar("T")

CHUNK_BYTES = MB
BATCH_ROWS = 256
# A checkout or a download that has read the manifest can still read the blobs after another turn replaced them.
GRACE_MILLIS = 5 * 60 * 1000
_ENTRY = "path, blob_id, digest, size, executable, modified"


class Volume(NamedTuple):
    id: str
    """Begins with the conversation's id, if it has one."""
    conversation_id: str | None
    name: str | None = None

    @classmethod
    def own(cls, conversation_id: str) -> Self:
        return cls(conversation_id, conversation_id)

    @classmethod
    def private(cls, conversation_id: str, name: str) -> Self:
        return cls(f"{conversation_id}-{digest(name)}", conversation_id)

    @classmethod
    def shared(cls, name: str) -> Self:
        return cls(f"shared-{digest(name)}", None, name)


class Entry(NamedTuple):
    blob: str | None
    digest: str
    size: int
    executable: bool
    modified: int

    @property
    def chunks(self) -> int:
        return -(-self.size // CHUNK_BYTES)

    def same_as(self, other: "Entry | None") -> bool:
        return other is not None and self.digest == other.digest and self.executable == other.executable


FOLDER = Entry(None, "", 0, False, 0)


class Manifest(NamedTuple):
    version: int
    entries: dict[str, Entry]


class Chunk(NamedTuple):
    blob: str
    position: int
    data: bytes


def _entries(rows: Sequence[Row]) -> dict[str, Entry]:
    return {row[0].decode(): Entry(row[1], row[2], row[3], bool(row[4]), row[5]) for row in rows if row[0]}


def _batches(items: Sequence[T], most: int = BATCH_ROWS) -> Iterator[Sequence[T]]:
    """Their lengths are powers of two, so that the drivers have few statements to prepare."""
    start = 0
    while left := len(items) - start:
        length = min(most, 1 << left.bit_length() - 1)
        yield items[start : start + length]
        start += length


def _marks(count: int, first: int) -> str:
    return ", ".join(f"${number}" for number in range(first, first + count))


def _insert(into: str, rows: Sequence[Sequence[Any]]) -> Iterator[Statement]:
    for batch in _batches(rows):
        width = len(batch[0])
        values = ", ".join(f"({_marks(width, 1 + index * width)})" for index in range(len(batch)))
        yield Statement(f"INSERT INTO {into} VALUES {values}", [value for row in batch for value in row])


async def version_of(db: Driver, volume: Volume) -> int:
    rows = await db.fetch("SELECT version FROM volumes WHERE id = $1", volume.id)
    return int(rows[0][0]) if rows else 0


async def manifest_of(db: Driver, volume: Volume) -> Manifest:
    sql = f"SELECT {_ENTRY}, volumes.version FROM volumes LEFT JOIN volume_files ON volume_id = id WHERE id = $1"
    rows = await db.scan(sql, volume.id)
    return Manifest(rows[0][6] if rows else 0, _entries(rows))


async def files_after(db: Driver, volume: Volume, path: bytes, limit: int) -> dict[str, Entry]:
    sql = (
        f"SELECT {_ENTRY} FROM volume_files WHERE volume_id = $1 AND path > $2 AND digest <> '' ORDER BY path LIMIT $3"
    )
    return _entries(await db.scan(sql, volume.id, path, limit))


async def entry_at(db: Driver, volume: Volume, path: str) -> Entry | None:
    sql = f"SELECT {_ENTRY} FROM volume_files WHERE volume_id = $1 AND path = $2"
    return _entries(await db.fetch(sql, volume.id, path.encode())).get(path)


async def shared_names(db: Driver) -> list[str]:
    return sorted(row[0] for row in await db.scan("SELECT name FROM volumes WHERE name IS NOT NULL AND version > 0"))


async def first_chunks(db: Driver, blobs: Sequence[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for batch in _batches(blobs):
        sql = f"SELECT blob_id, data FROM blob_chunks WHERE blob_id IN ({_marks(len(batch), 1)}) AND position = 0"
        found.update(map(tuple, await db.scan(sql, *batch)))
    return found


async def chunk_at(db: Driver, blob: str, position: int) -> bytes:
    if rows := await db.scan("SELECT data FROM blob_chunks WHERE blob_id = $1 AND position = $2", blob, position):
        return bytes(rows[0][0])
    raise Conflict("A file was replaced or erased while it was being read. Try again.", code="file_replaced")


async def erased(db: Driver, conversation_ids: Sequence[str]) -> set[str]:
    gone = set(conversation_ids)
    for batch in _batches(conversation_ids):
        rows = await db.fetch(f"SELECT id FROM conversations WHERE id IN ({_marks(len(batch), 1)})", *batch)
        gone -= {row[0] for row in rows}
    return gone


async def purged(db: Driver) -> dict[str, int]:
    """By volume: the version at which files were last erased from it."""
    return dict(map(tuple, await db.scan("SELECT id, purged FROM volumes WHERE purged > 0")))


async def drop_expired(db: Driver) -> None:
    """In short transactions, since SQLite has one writer and a blob may be large."""
    while rows := await db.scan("SELECT id FROM blobs WHERE expires < (SELECT NOW) ORDER BY expires LIMIT 64"):
        for batch in _batches([row[0] for row in rows]):
            sql = f"DELETE FROM blobs WHERE id IN ({_marks(len(batch), 1)}) AND expires < NOW"
            await db.transact([Statement(sql, batch)], durable=False, bulk=True)


def _create(volume: Volume) -> Statement:
    return Statement(
        "INSERT INTO volumes (id, conversation_id, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", volume
    )


def _put(volume: Volume, chunks: Sequence[Chunk]) -> Iterator[Statement]:
    yield from _insert("blobs (id, volume_id)", [(chunk.blob, volume.id) for chunk in chunks if chunk.position == 0])
    yield from _insert("blob_chunks (blob_id, position, data)", chunks)


def _expire(blobs: Sequence[str], millis: int) -> Iterator[Statement]:
    for batch in _batches(blobs):
        yield Statement(
            f"""UPDATE blobs SET expires = NOW + $1 WHERE id IN ({_marks(len(batch), 2)})
                AND NOT EXISTS (SELECT 1 FROM volume_files WHERE blob_id = blobs.id)""",
            (millis, *batch),
        )


def stage(volume: Volume, chunks: Sequence[Chunk], limits: Limits) -> list[Statement]:
    """Stores chunks ahead of the commit. They expire if it never comes."""
    millis = round(max(limits.turn_seconds, limits.harness_turn_seconds) * 1000) + GRACE_MILLIS
    return [
        *([conversations.lock(volume.conversation_id)] if volume.conversation_id else []),
        _create(volume),
        *_put(volume, chunks),
        *_expire([chunk.blob for chunk in chunks if chunk.position == 0], millis),
    ]


def unstage(blobs: Sequence[str]) -> list[Statement]:
    """Leaves a blob alone if its commit took effect after all."""
    sql = "DELETE FROM blobs WHERE id IN ({}) AND expires IS NOT NULL"
    return [Statement(sql.format(_marks(len(batch), 1)), batch) for batch in _batches(blobs)]


def too_many_bytes(limits: Limits) -> TooLarge:
    return TooLarge(f"The files would be larger than {limits.volume_bytes:,} bytes in all (limits.volume_bytes).")


def too_many_files(limits: Limits) -> TooLarge:
    return TooLarge(f"There would be more than {limits.volume_files:,} files (limits.volume_files).")


def _clash(paths: Sequence[str]) -> Conflict:
    what = repr(paths[0]) if len(paths) == 1 else "some of the same files"
    return Conflict(
        f"Another turn changed {what} meanwhile, so this one changed nothing. Try again.", code="file_clash"
    )


def commit(
    volume: Volume, base: Manifest, changed: Mapping[str, Entry | None], chunks: Sequence[Chunk], limits: Limits
) -> list[Statement]:
    """Merges what a turn made of `base` into the volume as it is now. None stands for a path that is gone."""
    written = {path: entry for path, entry in changed.items() if entry}
    replaced = [base.entries[path] for path in changed if path in base.entries]
    blobs = {entry.blob for entry in written.values() if entry.blob}
    # The update takes the volume's lock, so each statement after it sees every earlier turn's files.
    statements = [_create(volume), Statement("UPDATE volumes SET version = version + 1 WHERE id = $1", (volume.id,))]
    statements += _unchanged_since(volume, base, [path for path in changed if not path.endswith("/")])
    for paths in _batches([path.encode() for path in changed]):
        sql = f"DELETE FROM volume_files WHERE volume_id = $1 AND path IN ({_marks(len(paths), 2)})"
        statements.append(Statement(sql, (volume.id, *paths)))
    statements += _put(volume, chunks)
    statements += _keep(sorted(blobs - {chunk.blob for chunk in chunks if chunk.position == 0}))
    rows = [(volume.id, path.encode(), *entry) for path, entry in written.items()]
    statements += _insert(f"volume_files (volume_id, {_ENTRY})", rows)
    numbered = """UPDATE volume_files SET version = (SELECT version FROM volumes WHERE id = $1)
                  WHERE volume_id = $1 AND version = 0"""
    statements.append(Statement(numbered, (volume.id,)))
    statements += _expire(sorted({entry.blob for entry in replaced if entry.blob} - blobs), GRACE_MILLIS)
    if volume.conversation_id is None:
        statements.append(_no_file_is_a_folder(volume, base))
        # Each turn has checked its own copy. Only what others added meanwhile can take the sum past a limit.
        fits = """SELECT 1 FROM volumes WHERE id = $1 AND (version - 1 = $2
                      OR (SELECT CAST({} AS BIGINT) FROM volume_files WHERE volume_id = $1) <= $3)"""
        if sum(entry.size for entry in written.values()) > sum(entry.size for entry in replaced):
            args = (volume.id, base.version, int(limits.volume_bytes))
            statements.append(Statement(fits.format("sum(size)"), args, partial(too_many_bytes, limits)))
        if len(written) > len(replaced):
            args = (volume.id, base.version, limits.volume_files)
            statements.append(Statement(fits.format("count(*)"), args, partial(too_many_files, limits)))
    return statements


def credit(volume: Volume, changed: Mapping[str, Entry | None], author: str) -> list[Statement]:
    """Notes who wrote the files of the commit before it. Those may be files that it deleted, under new names."""
    note = """INSERT INTO file_authors (volume_id, path, author)
              SELECT volume_id, path, author FROM volume_files, ({}) AS writers
              WHERE volume_id = $1 AND version = (SELECT version FROM volumes WHERE id = $1) ON CONFLICT DO NOTHING"""
    statements = [Statement(note.format("SELECT CAST($2 AS TEXT) AS author"), (volume.id, author))]
    for paths in _batches([path.encode() for path, entry in changed.items() if entry is None]):
        gone = f"FROM file_authors WHERE volume_id = $1 AND path IN ({_marks(len(paths), 2)})"
        for sql in (note.format(f"SELECT DISTINCT author {gone}"), f"DELETE {gone}"):
            statements.append(Statement(sql, (volume.id, *paths)))
    return statements


def _unchanged_since(volume: Volume, base: Manifest, paths: Sequence[str]) -> Iterator[Statement]:
    # A few are checked one by one, so that the error can name the file.
    for batch in _batches(paths, 1 if len(paths) <= 16 else BATCH_ROWS):
        yield Statement(
            f"""SELECT 1 FROM (SELECT count(*) AS files, COALESCE(max(version), 0) AS latest FROM volume_files
                    WHERE volume_id = $1 AND path IN ({_marks(len(batch), 4)})) AS found
                WHERE files = $2 AND latest <= $3""",
            (volume.id, sum(path in base.entries for path in batch), base.version, *(path.encode() for path in batch)),
            partial(_clash, batch),
        )


def _keep(blobs: Sequence[str]) -> Iterator[Statement]:
    for batch in _batches(blobs):
        these = f"id IN ({_marks(len(batch), 1)})"
        yield Statement(f"UPDATE blobs SET expires = NULL WHERE {these}", batch)
        there = f"SELECT 1 WHERE (SELECT count(*) FROM blobs WHERE {these}) = {len(batch)}"
        yield Statement(there, batch, partial(_clash, ()))


def _no_file_is_a_folder(volume: Volume, base: Manifest) -> Statement:
    """One turn made the file `a` and another `a/b`. What is inside `a` sorts from `a/` up to `a0`."""
    return Statement(
        """SELECT 1 WHERE NOT EXISTS (
               SELECT 1 FROM volume_files AS recent WHERE recent.volume_id = $1 AND recent.version > $2 AND (
                   SELECT 1 FROM volume_files AS below WHERE below.volume_id = $1
                       AND below.path >= CAST(recent.path || $3 AS BYTES)
                       AND below.path < CAST(recent.path || $4 AS BYTES) LIMIT 1) = 1)""",
        (volume.id, base.version, b"/", b"0"),
        partial(_clash, ()),
    )
