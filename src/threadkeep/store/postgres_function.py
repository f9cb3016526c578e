"""Running a whole transaction in one round trip to PostgreSQL, as a temporary function made of its statements.

Round trips, and not the statements, are most of what a turn's two transactions cost.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import asyncpg
import orjson

from threadkeep.core.text import digest
from threadkeep.store.batches import marks
from threadkeep.store.driver import Row, Statement

_MOST_ARGUMENTS = 100  # PostgreSQL's limit for a function.

Shape = tuple[tuple[str, bool], ...]
"""Each statement's text, and whether it must touch a row."""


def fits(statements: Sequence[Statement]) -> bool:
    return sum(len(each.args) for each in statements) <= _MOST_ARGUMENTS


@lru_cache(maxsize=512)
def _name(shape: Shape, durable: bool) -> str:
    return f"pg_temp.batch_{digest(shape, durable)}"


@lru_cache(maxsize=512)
def _call(name: str, arguments: int) -> str:
    return f"SELECT {name}({marks(arguments, 1)})"


async def run(
    connection: Any, statements: Sequence[Statement], durable: bool, translate: Callable[[str], str]
) -> list[list[Row]]:
    shape = tuple([(each.sql, each.unless is not None) for each in statements])
    name, arguments = _name(shape, durable), [argument for each in statements for argument in each.args]
    call = _call(name, len(arguments))
    try:
        try:
            found = await connection.fetch(call, *arguments)
        except (asyncpg.UndefinedFunctionError, asyncpg.InvalidSchemaNameError):
            await _define(connection, name, [(translate(sql), needed) for sql, needed in shape], durable)
            found = await connection.fetch(call, *arguments)
    except asyncpg.NoDataFoundError as untouched:
        if unless := statements[int(untouched.message)].unless:
            raise unless() from None
        raise
    rows: list[list[Row]] = [[] for _ in statements]
    for (text,) in found:
        place, *row = orjson.loads(text)
        rows[place].append(row)
    return rows


def _renumbered(sql: str, offset: int) -> str:
    return re.sub(r"\$(\d+)", lambda found: f"${int(found[1]) + offset}", sql)


async def _define(connection: Any, name: str, shape: Sequence[tuple[str, bool]], durable: bool) -> None:
    types: list[str] = []
    variables, body = [], [] if durable else ["SET LOCAL synchronous_commit = off;"]
    for place, (sql, needed) in enumerate(shape):
        prepared = await connection.prepare(sql)
        numbered = _renumbered(sql, len(types))
        types += [each.name for each in prepared.get_parameters()]
        columns = {f"_{place}_{at}": each.type.name for at, each in enumerate(prepared.get_attributes())}
        variables += [f"{column} {kind};" for column, kind in columns.items()]
        if row := ", ".join(columns):
            body.append(f"FOR {row} IN {numbered} LOOP RETURN NEXT json_build_array({place}, {row}); END LOOP;")
        else:
            body.append(f"{numbered};")
        if needed:
            body.append(f"IF NOT FOUND THEN RAISE no_data_found USING MESSAGE = '{place}'; END IF;")
    await connection.execute(
        f"""CREATE FUNCTION {name}({", ".join(types)}) RETURNS SETOF json LANGUAGE plpgsql
            AS $body$ DECLARE {" ".join(variables)} BEGIN {" ".join(body)} END $body$"""
    )
