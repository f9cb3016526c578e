"""All the rows that a conversation has of one kind, read a few at a time, for an export."""

from collections.abc import AsyncIterator, Sequence

from threadkeep.store.driver import Driver, Row


async def _rows(
    db: Driver, tables: Sequence[str], key: tuple[str, str], columns: str, conversation_id: str
) -> AsyncIterator[Row]:
    """In the order of a key of a text and a number, with which each row begins."""
    order, after = ", ".join(key), ("", -1)
    # Without a limit on each table, PostgreSQL reads and sorts all the rest for each batch.
    few = f"WHERE conversation_id = $1 AND ({order}) > ($2, $3) ORDER BY {order} LIMIT 16"
    parts = (f"SELECT * FROM (SELECT {order}, {columns} FROM {table} {few}) AS few" for table in tables)
    sql = f"{' UNION ALL '.join(parts)} ORDER BY 1, 2 LIMIT 16"
    while rows := await db.scan(sql, conversation_id, *after):
        for row in rows:
            yield row
        after = rows[-1][0], rows[-1][1]


def values(db: Driver, conversation_id: str) -> AsyncIterator[Row]:
    """Each value that a variable has had: its name, the turn that set it, and its JSON."""
    return _rows(db, ("variables", "past_variables"), ("name", "since"), "value", conversation_id)


def side_exchanges(db: Driver, conversation_id: str) -> AsyncIterator[Row]:
    """The history, the turn, the agent, and the JSON of the exchanges."""
    return _rows(db, ("side_exchanges",), ("history", "turn"), "agent, exchanges", conversation_id)


async def attachments(
    db: Driver, conversation_id: str, digests: Sequence[str] | None = None
) -> AsyncIterator[tuple[str, bytes]]:
    """The digest and the data of each, or of these."""
    where = "FROM attachments WHERE conversation_id = $1"
    if digests is None:
        digests = [row[0] for row in await db.scan(f"SELECT digest {where}", conversation_id)]
    for digest in digests:
        for (data,) in await db.scan(f"SELECT data {where} AND digest = $2", conversation_id, digest):
            yield digest, data
