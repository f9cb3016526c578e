"""A PostgreSQL server and a small disk of the harness's own, so that they can be broken."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.servers import free_port


class Missing(Exception):
    """This machine lacks something."""


def _run(*command, **options):
    subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)


class Postgres:
    def __init__(self):
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")][0]
        if not found:
            raise Missing("needs PostgreSQL's server programs, initdb and pg_ctl")
        self.programs, self.port = Path(found).parent, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.

    def _control(self, *arguments):
        _run(
            self.programs / "pg_ctl", "-D", self.folder, "-l", self.folder / "log", *arguments, user=self.user, cwd="/"
        )

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp())
        if self.user:
            shutil.chown(self.folder, self.user)
        self._control("initdb", "-o", "-A trust -U postgres -E UTF8 --no-sync")
        self._control("start", "-o", f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=")
        return self

    def restart(self, mode):
        """The mode `immediate` is a crash."""
        self._control("restart", "-m", mode)

    def __exit__(self, *exception):
        self._control("stop", "-m", "immediate")
        shutil.rmtree(self.folder)


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    try:
        _run("mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder)
    except (OSError, subprocess.CalledProcessError):
        raise Missing("needs the right to mount a tmpfs, as a disk that can be filled") from None
    try:
        yield folder
    finally:
        _run("umount", "--lazy", folder)


@contextmanager
def filled(disk):
    with (disk / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(1 << 20))
    try:
        yield
    finally:
        (disk / "filler").unlink()
