"""What a turn costs that changes one file of a large volume. Run `python -m benchmarks.volumes`.

The yardstick is one plain copy of the same files with `shutil.copytree`. What is timed is the volume's part of a turn:
opening the working copy, finding the change and committing it durably. A warm turn finds the copy of the turn before
it; a cold one finds an empty cache.
"""

import argparse
import asyncio
import os
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.volumes.rig import Server, put


async def measure(folder: Path, database: str, files: int, megabytes: int, rounds: int) -> None:
    times: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timed(kind: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        times[kind].append(time.perf_counter() - start)

    source = folder / "source"
    for number in range(files):
        put(source, f"{number % 50}/{number}", os.urandom((megabytes << 20) // files))
    server = await Server.open(database, folder)
    chat = await server.conversation()
    try:
        turn = await server.begin(chat)
        shutil.copytree(source, turn.root, dirs_exist_ok=True)
        with timed("first commit"):
            await turn.commit()
        for round_number in range(rounds):
            with timed("plain copy"):
                shutil.copytree(source, folder / f"copy-{round_number}")
            await server.volumes.forget(chat)
            for kind in ["cold turn", *["warm turn"] * 5]:
                with timed(kind):
                    async with server.turn(chat) as root:
                        put(root, "0/0", os.urandom(1000))
    finally:
        await server.sql("DELETE FROM conversations WHERE id = $1", chat)
        await server.close()
    yardstick = statistics.median(times["plain copy"])
    for kind, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{kind:<13}{median * 1000:>8.0f} ms{median / yardstick:>8.2f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", default="", help="the URL of a scratch PostgreSQL database; default: SQLite")
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=5)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), **vars(parser.parse_args())))


if __name__ == "__main__":
    main()
