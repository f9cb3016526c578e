"""Noticing that the event loop is blocked, and by which agent."""

import asyncio
import logging
import sys
import threading
import time
import traceback
from pathlib import Path

from threadkeep.runtime.telemetry import Telemetry

log = logging.getLogger("threadkeep.runs")

_ADVICE = "Nothing else runs meanwhile. Await the slow call, give it to asyncio.to_thread, or use a plain def."


class Watchdog:
    """`package` is the folder of the project's code."""

    def __init__(self, telemetry: Telemetry, package: Path, seconds: float) -> None:
        self._telemetry, self._package, self._seconds = telemetry, package, seconds
        self._loop, self._loop_thread = asyncio.get_running_loop(), threading.get_ident()
        self._stopped = threading.Event()
        self._beat()
        threading.Thread(target=self._watch, name="threadkeep-watchdog", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._timer.cancel()

    def _beat(self) -> None:
        self._due = time.monotonic() + self._seconds / 4
        self._timer = self._loop.call_later(self._seconds / 4, self._beat)

    def _watch(self) -> None:
        reported = None
        while not self._stopped.wait(self._seconds / 4):
            if (due := self._due) != reported and time.monotonic() - due > self._seconds and self._report():
                reported = due

    def _report(self) -> bool:
        """A loop that is late without being in the project's code is only short of processor time."""
        task = asyncio.current_task(self._loop)
        run = self._telemetry.runs_by_task.get(task) if task else None
        stack = traceback.walk_stack(sys._current_frames().get(self._loop_thread))
        places = ((Path(frame.f_code.co_filename), line) for frame, line in stack)
        root = self._package.parent
        place = next((f"{file.relative_to(root)}:{n}" for file, n in places if file.is_relative_to(self._package)), "")
        if not place:
            return False
        agent = run.agent if run else None
        log.warning(
            "%s has blocked the event loop for over %g s, at %s. %s",
            *(f"Agent {agent}" if agent else "The project's code", self._seconds, place, _ADVICE),
            extra={"fields": {"agent": agent, "run_id": run and run.id}},
        )
        if metrics := self._telemetry.metrics:
            metrics.blocks.labels(agent or "").inc()
        return True
