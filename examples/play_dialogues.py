"""Turns a file of agents into a project, serves it, and plays dialogues through POST /v1/send.

    python examples/play_dialogues.py benchmarks/routing/data/company/agents.jsonl

Each line of the agents file is {"name", "description", "examples"}. The dialogues are in dev.jsonl beside it, each
line {"turns": [{"user", "agent"}]}. It fails unless every turn is stored in order and enough reach the right agent.
"""

import argparse
import asyncio
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import aiohttp

THREADKEEP = [sys.executable, "-m", "threadkeep"]
AGENT = """
@agent(name={name!r}, description={description!r}, examples={examples!r})
async def agent_{number}(run: Run) -> str:
    return f"Heard: {{run.message}}"
"""


def read_lines(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def allowed(name):
    return re.sub(r"[/*?\[\]]", "_", name)


def write_project(folder, agents):
    (folder / "desk" / "agents").mkdir(parents=True)
    (folder / "threadkeep.yaml").write_text("package: desk\n")
    (folder / "desk" / "__init__.py").touch()
    sources = [
        AGENT.format(number=n, name=allowed(a["name"]), description=a["description"], examples=a.get("examples", []))
        for n, a in enumerate(agents)
    ]
    source = "\n".join(["from threadkeep import Run, agent\n", *sources])
    (folder / "desk" / "agents" / "catalogue.py").write_text(source, encoding="utf-8")


async def call(session, method, path, **options):
    async with session.request(method, path, raise_for_status=True, **options) as response:
        return await response.json()


async def wait_until_serving(session, server):
    while server.poll() is None:
        try:
            return await call(session, "POST", "/v1/search", json={"query": "ready?"})
        except aiohttp.ClientConnectionError:
            await asyncio.sleep(0.2)
    raise SystemExit("The server did not start.")


async def play(session, turns):
    """The turns that reached the right agent, and whether the server holds just what was answered, in order."""
    conversation, right, answered = None, 0, []
    for turn in turns:
        run = await call(session, "POST", "/v1/send", json={"message": turn["user"], "conversation_id": conversation})
        if run["status"] not in ("ended", "unmatched"):
            raise SystemExit(f"A turn failed: {run['error']}")
        conversation = run["conversation_id"]
        right += run["agent"] == (turn["agent"] and allowed(turn["agent"]))
        if run["status"] == "ended":
            answered.append((turn["user"], run["agent"], run["answer"]))

    stored, query = [], {}
    while conversation and query is not None:
        page = await call(session, "GET", f"/v1/conversations/{conversation}/turns", params=query)
        stored += [(turn["message"], turn["agent"], turn["answer"]) for turn in page["turns"]]
        query = {"cursor": page["next"]} if page["next"] else None
    return right, len(stored), stored == answered


async def play_all(folder, dialogues, at_once):
    token = subprocess.check_output([*THREADKEEP, "users", "add", "player"], cwd=folder, text=True).strip()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = Path(folder, "server.log")
    with log.open("w") as output:
        server = subprocess.Popen([*THREADKEEP, "serve", "--port", str(port)], cwd=folder, stdout=output, stderr=output)
    try:
        async with aiohttp.ClientSession(
            f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {token}"},
            connector=aiohttp.TCPConnector(limit=at_once),
        ) as session:
            await wait_until_serving(session, server)
            start = time.perf_counter()
            results = await asyncio.gather(*(play(session, turns) for turns in dialogues))
            return results, time.perf_counter() - start
    except BaseException:
        print(log.read_text()[-3000:], file=sys.stderr)
        raise
    finally:
        server.terminate()
        server.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("agents", type=Path)
    parser.add_argument("dialogues", type=Path, nargs="?")
    parser.add_argument("--min", type=float, default=85, help="the percentage of turns that must be right")
    parser.add_argument("--at-once", type=int, default=32, help="how many requests are under way at a time")
    arguments = parser.parse_args()
    try:
        agents = read_lines(arguments.agents)
        records = read_lines(arguments.dialogues or arguments.agents.with_name("dev.jsonl"))
    except (OSError, ValueError) as error:
        parser.error(str(error))
    dialogues = [record["turns"] for record in records if record.get("turns")]
    if not dialogues:
        parser.error('no line of the dialogues file has "turns"')

    with tempfile.TemporaryDirectory() as folder:
        write_project(Path(folder), agents)
        results, seconds = asyncio.run(play_all(folder, dialogues, arguments.at_once))

    total = sum(map(len, dialogues))
    right, stored, intact = map(sum, zip(*results, strict=True))
    print(f"{len(dialogues)} dialogues, {total} turns, {total / seconds:.0f} turns a second")
    print(f"Right agent: {right} ({right / total:.1%})")
    print(f"Stored as turns: {stored}; matched no agent: {total - stored}")
    print(f"Dialogues stored whole and in order: {intact} of {len(dialogues)}")
    return 0 if intact == len(dialogues) and 100 * right >= arguments.min * total else 1


if __name__ == "__main__":
    sys.exit(main())
