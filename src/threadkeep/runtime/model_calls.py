"""One call to a model, with as much of a history as it may see and can take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from threadkeep.authoring import History
from threadkeep.core.errors import ContextOverflow, ModelError
from threadkeep.core.messages import Message, ModelRequest, Segment
from threadkeep.core.records import Attachment
from threadkeep.core.text import storable, to_json
from threadkeep.runtime.binding import NamedModel
from threadkeep.runtime.live import Live
from threadkeep.runtime.memory import Memory, Remembered, characters_in, view
from threadkeep.runtime.parts import Parts
from threadkeep.runtime.window import window

# Files stay in view for a while, so that a follow-up can be about them. After that the model gets their names.
_EXCHANGES_WITH_FILES = 10
_EARLIER_FILE_BYTES = 10 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class Reader:
    """A model, and how it reads the conversation."""

    model: NamedModel
    history: History | None
    session_start: int
    """Turns before this one were another provider's. It is 0 for a model that an agent names."""


class ModelCalls:
    """The model calls of one turn."""

    def __init__(self, parts: Parts, live: Live, memory: Memory, agent: str, author: str) -> None:
        self._parts = parts
        self._live = live
        self._memory = memory
        self._agent = agent
        self._author = author
        self._files: dict[str, Attachment] = {}
        self.added: dict[History, list[Remembered]] = {}
        """What this turn's prompts have added to side histories."""

    async def complete(self, reader: Reader, request: ModelRequest) -> Message:
        """When the provider says that the request is too long, it is sent again with less history."""
        model, memory = reader.model, self._memory
        entries = await self._entries(reader)
        segments = view(entries, self._agent, self._author, reader.session_start)
        tools = sum(len(tool.description) + len(to_json(tool.parameters)) for tool in request.tools)
        rest = len(request.instructions) + characters_in(request.messages) + tools
        budget = min(model.characters - rest, memory.ceilings.get(model.name, model.characters))
        carry_over = self._parts.settings.carry_over
        files_from = 0 if carry_over == "all" else reader.session_start
        shrunk = False
        while True:
            shown = window(
                segments,
                max(budget, 0),
                session_start=reader.session_start,
                carry_over=None if carry_over == "all" else carry_over,
            )
            request.history = shown if shrunk else await self._with_files(shown, entries, files_from)
            self._live.refuse_if_stopped()
            try:
                with self._parts.telemetry.model_call(model) as report:
                    response = await model.model.complete(request)
                    report(response.usage)
                break
            except ContextOverflow:
                if not shown:
                    raise
                if request.history is shown:
                    budget = sum(segment.characters for segment in shown) * 2 // 3 - 1
                shrunk = True
            except ModelError as error:
                if error.usage:
                    self._live.run.usage.add(error.usage)
                raise
        if shrunk and rest < budget:  # Otherwise this message was to blame, and the next may have more history again.
            memory.ceilings[model.name] = budget
        self._live.run.usage.add(response.usage)
        text = storable(response.message.text)
        return response.message if text is response.message.text else replace(response.message, text=text)

    async def _entries(self, reader: Reader) -> Sequence[Remembered]:
        if reader.history is None:
            return ()
        name = reader.history.stored_as(self._agent)
        stored = await self._memory.history(self._parts.store, name, reader.model.characters) if name else ()
        added = self.added.get(reader.history)
        return [*stored, *added] if added else stored

    async def _with_files(
        self, shown: Sequence[Segment], entries: Sequence[Remembered], since: int
    ) -> Sequence[Segment]:
        room, with_files = _EARLIER_FILE_BYTES, shown
        for back in range(1, min(len(shown), _EXCHANGES_WITH_FILES) + 1):
            if shown[-back].turn < since:  # Only text is carried to another provider.
                break
            if infos := entries[-back].exchange.attachments:
                if (room := room - sum(info.size for info in infos)) < 0:
                    break
                for info in infos:
                    if (key := f"{info.digest}/{info.name}") not in self._files:
                        self._files[key] = await self._parts.store.attachments.get(self._memory.conversation_id, info)
                files = tuple(self._files[f"{info.digest}/{info.name}"] for info in infos)
                message, *others = (segment := shown[-back]).messages
                with_files = list(with_files)
                with_files[-back] = Segment(
                    segment.turn, (replace(message, attachments=files), *others), segment.characters
                )
        return with_files
