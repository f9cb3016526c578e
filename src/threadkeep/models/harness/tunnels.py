"""The HTTPS proxy that is a CLI's only way to other hosts."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from fnmatch import fnmatchcase

from threadkeep.core.tasks import Tasks

_CONNECT = re.compile(rb"CONNECT ([A-Za-z0-9.-]{1,253}):(\d{1,5}) HTTP/1\.[01]\r\n")
_REFUSAL = b"This host is not in the model's allow_hosts, or the request is not HTTPS.\n"
_MOST_AT_ONCE = 64


def allows(patterns: Sequence[str], host: str, port: int) -> bool:
    """A pattern with no port stands for 443."""
    wanted = f"{host.lower()}:{port}"
    return any(fnmatchcase(wanted, each.lower() if ":" in each else f"{each.lower()}:443") for each in patterns)


class Tunnels:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        self._open = Tasks()

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._open) >= _MOST_AT_ONCE:
            writer.close()
            return
        self._open.start(self._serve(reader, writer)).add_done_callback(lambda _: writer.close())

    async def close(self) -> None:
        await self._open.stop()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, UnicodeError, asyncio.LimitOverrunError):
            asked = _CONNECT.match(await reader.readuntil(b"\r\n\r\n"))
            if not (asked and allows(self._patterns, asked[1].decode(), int(asked[2]))):
                writer.write(
                    b"HTTP/1.1 403 Not in allow_hosts\r\nContent-Length: %d\r\n\r\n" % len(_REFUSAL) + _REFUSAL
                )
                return
            far_reader, far_writer = await asyncio.open_connection(asked[1].decode(), int(asked[2]))
            with closing(far_writer):
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
