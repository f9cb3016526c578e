"""Running the tools that a model calls, each on record before it starts."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from threadkeep.authoring import Ask, Run, Tool, ToolError
from threadkeep.core.errors import AgentError, TooMany, Unavailable
from threadkeep.core.messages import Message, ToolCall
from threadkeep.core.records import ToolUse
from threadkeep.core.text import storable, to_json
from threadkeep.runtime.live import Live
from threadkeep.runtime.parts import Parts

_RECORDED_CHARACTERS = 2000


def result(call: ToolCall, text: str, *, is_error: bool = False) -> Message:
    return Message("tool", text, call_id=call.id, is_error=is_error)


def by_name(tools: Sequence[Tool]) -> dict[str, Tool]:
    found: dict[str, Tool] = {}
    for tool in tools:
        if not isinstance(tool, Tool):
            raise AgentError("`tools` must be a list of functions marked `@tool`.")
        if found.setdefault(tool.spec.name, tool) is not tool:
            raise AgentError(f"Two tools are named {tool.spec.name!r}.")
    return found


class ToolCalls:
    """The tool calls of one turn."""

    def __init__(self, parts: Parts, live: Live) -> None:
        self._parts = parts
        self._live = live
        self._count = 0
        self._positions: dict[int, tuple[ToolCall, int]] = {}
        self._reported: dict[str, ToolCall] = {}

    def count(self, calls: int) -> None:
        self._count += calls
        if self._count > (limit := self._parts.settings.limits.tool_calls):
            raise TooMany(
                f"The turn made more than {limit} tool calls (limits.tool_calls).", code="too_many_tool_calls"
            )

    async def run(self, run: Run[Any], calls: Sequence[ToolCall], tools: Mapping[str, Tool]) -> list[Message | Ask]:
        """Runs the calls side by side. If one raises, the others are cancelled."""
        if not calls:
            return []
        await self._begin(calls)
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(self._run_one(run, call, tools)) for call in calls]
        except ExceptionGroup as failures:
            first = failures.exceptions[0]
        else:
            return [task.result() for task in tasks]
        raise first

    async def report(self, call: ToolCall, outcome: Message | None) -> None:
        """Records a tool that a CLI harness runs by itself."""
        if call.id not in self._reported:
            self.count(1)
            self._reported[call.id] = call
            await self._begin([call])
        if outcome is not None:
            await self._end(self._reported.pop(call.id), outcome)

    async def _begin(self, calls: Sequence[ToolCall]) -> None:
        """Only a run that still has its claim gets past this."""
        self._live.refuse_if_stopped()
        record, store = self._live.run, self._parts.store
        statements, first = [store.queue.progress(record)], len(record.tool_calls)
        for position, call in enumerate(calls, first):
            text = to_json(call.arguments)
            arguments = call.arguments if len(text) <= _RECORDED_CHARACTERS else text[:_RECORDED_CHARACTERS]
            record.tool_calls.append(ToolUse(name=storable(call.name), arguments=arguments))
            self._positions[id(call)] = call, position
            statements.append(store.queue.tool_use(record, position))
        await store.db.transact(statements)
        for call in calls:
            self._live.emit("tool", {"name": call.name, "status": "started"})

    async def _end(self, call: ToolCall, outcome: Message) -> None:
        record, store = self._live.run, self._parts.store
        use = record.tool_calls[position := self._positions.pop(id(call))[1]]
        use.result, use.failed = storable(outcome.text[:_RECORDED_CHARACTERS]), outcome.is_error
        self._live.emit("tool", {"name": call.name, "status": "failed" if use.failed else "finished"})
        with suppress(Unavailable):  # The run's final record will have it too.
            await store.db.transact(
                [store.queue.progress(record), store.queue.tool_use(record, position)], durable=False
            )

    async def _run_one(self, run: Run[Any], call: ToolCall, tools: Mapping[str, Tool]) -> Message | Ask:
        try:
            if (tool := tools.get(call.name)) is None:
                raise ToolError(f"There is no tool named {call.name!r}. The tools are: {', '.join(tools) or 'none'}.")
            if not isinstance(call.arguments, dict):
                raise ToolError("The arguments must be a JSON object.")
            with self._parts.telemetry.tool_call(call):
                returned = await tool.call(run, call.arguments)
            outcome = result(call, self._cut(returned.text if isinstance(returned, Ask) else returned))
        except ToolError as error:
            returned, outcome = "", result(call, self._cut(str(error)), is_error=True)
        except (Exception, SystemExit) as error:
            self._live.run.tool_calls[self._positions[id(call)][1]].failed = True
            if isinstance(error, SystemExit):
                raise RuntimeError(f"The tool {call.name} tried to exit the process.") from error
            raise
        await self._end(call, outcome)
        return returned if isinstance(returned, Ask) else outcome

    def _cut(self, text: str) -> str:
        limit = self._parts.settings.limits.tool_result_characters
        notice = f"\n[Cut: these are the first {limit:,} of {len(text):,} characters.]" if len(text) > limit else ""
        return storable(text[:limit]) + notice
