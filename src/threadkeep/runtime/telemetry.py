"""What the runtime tells operators. It never includes what people said."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from threadkeep.core.messages import ToolCall
from threadkeep.core.records import RunRecord, Usage
from threadkeep.core.settings import Settings
from threadkeep.runtime.binding import NamedModel

log = logging.getLogger("threadkeep.runs")


class Telemetry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def turn(self, run: RunRecord) -> AbstractContextManager[object]:
        """Around routing and the agent. The record gets its `agent` once that is known."""
        return nullcontext()

    def model_call(self, model: NamedModel) -> AbstractContextManager[Callable[[Usage], None]]:
        return nullcontext(lambda usage: None)

    def tool_call(self, call: ToolCall) -> AbstractContextManager[object]:
        return nullcontext()

    def crashed(self, run: RunRecord, error: BaseException) -> None:
        """An exception of which the user gets only a code."""
        log.error("Run %s of agent %s failed.", run.id, run.agent, exc_info=error)

    def finished(self, run: RunRecord) -> None:
        log.info("Run %s of agent %s: %s.", run.id, run.agent, run.status)
