"""A machine with no network beyond loopback, no vendor's key, and an encoder that was downloaded before."""

import os
import shutil
import subprocess
import sys

import pytest

# It runs in a network namespace of its own, where loopback starts out down.
INSIDE = """
import asyncio, fcntl, pathlib, socket, struct, subprocess, sys
from tests.support.servers import ServerProcess
from threadkeep import Client

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
root = pathlib.Path(sys.argv[1])
token = subprocess.check_output([sys.executable, "-m", "threadkeep", "users", "add", "ann"], cwd=root, text=True)

async def main(url):
    async with Client(url, token) as client:
        run = await client.send("where is my parcel?")
        print(run.agent, run.routed_by, run.answer)

with ServerProcess(root) as server:
    asyncio.run(main(server.url))
"""
CUT_OFF = ["unshare", "--map-root-user", "--net"]


async def test_the_server_starts_routes_and_answers(sqlite_project, pytestconfig):
    if not shutil.which("unshare") or subprocess.run([*CUT_OFF, "true"], capture_output=True).returncode:
        pytest.skip("needs Linux network namespaces")
    sqlite_project.agents("""
    @agent(description="Look up an order and say where it is.")
    def orders(run):
        return "On its way."
    @agent(description="Reset a password.")
    def passwords(run):
        return "Reset."
    """)
    async with sqlite_project.load() as app:
        await app.warm_up()
    env = {name: value for name, value in os.environ.items() if not name.endswith("_KEY")}
    command = [*CUT_OFF, sys.executable, "-c", INSIDE, sqlite_project.root]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, env=env, capture_output=True, text=True)
    assert done.stdout == "orders search On its way.\n", done.stderr
