"""Keeping several workers running on one socket, and replacing them when the project's files change."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from threadkeep.app.logs import configure_logging
from threadkeep.app.project import Project
from threadkeep.core.errors import ProjectError, ThreadkeepError
from threadkeep.server import worker

log = logging.getLogger("threadkeep.server")

_SOURCES = (".py", ".yaml", ".yml", ".md")
_RETRY_SECONDS = 2

# Each worker is forked from a process that has imported Threadkeep and nothing of the project.
_processes = multiprocessing.get_context("forkserver")


def _work(folder: Path, listener: socket.socket, line: Connection, developing: bool) -> None:
    """Sends None when it is ready, or why it cannot start. It stops when the other end of the line closes."""
    # Python would take a file that is saved twice in one second for the one it has already compiled.
    sys.dont_write_bytecode = sys.dont_write_bytecode or developing
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            worker.run(folder, listener, lambda: line.send(None), is_released=line.poll, developing=developing)
        except ThreadkeepError as error:
            line.send(error.message)


class _Worker:
    def __init__(self, folder: Path, listener: socket.socket, developing: bool) -> None:
        self.line, theirs = _processes.Pipe()
        self.process = _processes.Process(target=_work, args=(folder, listener, theirs, developing))
        self.process.start()
        theirs.close()

    def wait_until_ready(self, stopping: threading.Event) -> None:
        while not self.line.poll(0.1):
            if stopping.is_set():
                return
        try:
            fault = self.line.recv()
        except EOFError:
            fault = None if stopping.is_set() else "A worker ended while it was starting."
        if fault:
            raise ProjectError(fault)


class Supervisor:
    def __init__(self, folder: Path, listener: socket.socket, count: int, *, reload: bool) -> None:
        self._folder, self._listener, self._count, self._reload = folder, listener, count, reload
        self._workers: list[_Worker] = []
        self._stopping, self._changed = threading.Event(), threading.Event()

    def run(self, on_ready: Callable[[], None]) -> None:
        configure_logging(Project.load(self._folder))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._stopping.set())
        _processes.set_forkserver_preload([__name__])
        watcher = threading.Thread(target=self._watch if self._reload else None, name="threadkeep-reload")
        with tempfile.TemporaryDirectory(prefix="threadkeep-metrics-") as metrics:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
            watcher.start()
            try:
                self._workers = self._start(self._count)
                if not self._stopping.is_set():
                    on_ready()
                while not self._stopping.is_set():
                    self._tend()
                    time.sleep(0.05)
            finally:
                self._stopping.set()
                self._listener.close()
                for process in (processes := multiprocessing.active_children()):
                    process.terminate()
                for process in processes:
                    process.join()
                watcher.join()

    def _start(self, count: int) -> list[_Worker]:
        started = [_Worker(self._folder, self._listener, self._reload) for _ in range(count)]
        try:
            for each in started:
                each.wait_until_ready(self._stopping)
        except ProjectError:
            for each in started:
                each.line.close()
            raise
        return started

    def _tend(self) -> None:
        if self._changed.is_set():
            self._changed.clear()
            self._replace()
        if ended := [each for each in self._workers if not each.process.is_alive() and not self._stopping.is_set()]:
            log.error("A worker ended with status %s. Starting another.", ended[0].process.exitcode)
            try:
                self._workers = [each for each in self._workers if each not in ended] + self._start(len(ended))
            except ProjectError as error:
                log.error("The worker cannot start: %s", error)
                time.sleep(_RETRY_SECONDS)

    def _replace(self) -> None:
        try:
            old, self._workers = self._workers, self._start(self._count)
        except ProjectError as error:
            log.error("Not reloaded, so the last working version still answers. %s", error)
            return
        for each in old:
            each.line.close()
        log.info("Reloaded.")

    def _watch(self) -> None:
        from watchfiles import watch

        def matters(change: object, name: str) -> bool:
            path = Path(name).relative_to(self._folder)
            is_hidden = any(part.startswith((".", "#")) for part in path.parts)
            return path == Path(".env") or (path.suffix.lower() in _SOURCES and not is_hidden)

        changes = watch(
            self._folder, watch_filter=matters, debounce=300, stop_event=self._stopping, ignore_permission_denied=True
        )
        for _ in changes:
            self._changed.set()
