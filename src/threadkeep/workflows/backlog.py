"""Acting on a chat's messages once they have been admitted: commands, files, answers and workflow runs."""

import asyncio
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from threadkeep.core.channels import ChannelError, ChatMessage, Place, RemoteFile, Undeliverable
from threadkeep.core.chats import ChatState
from threadkeep.core.errors import NotFound, ThreadkeepError, TooLarge, Unavailable
from threadkeep.core.ids import new_id
from threadkeep.core.outbox import OutboxEntry
from threadkeep.core.records import Attachment, User
from threadkeep.core.requests import TurnRequest
from threadkeep.core.workflow_store import WorkflowRunState
from threadkeep.workflows import commands
from threadkeep.workflows.chats import Chats, place_data
from threadkeep.workflows.engine import Engine
from threadkeep.workflows.host import Started
from threadkeep.workflows.progress import Progress, first_state, turn_request

log = logging.getLogger("threadkeep.channels")

_FETCH_SECONDS = 120
_FETCH_TRIES = 4


@dataclass(frozen=True)
class Arrival:
    message: ChatMessage
    user: User
    owner: str
    arrived: str
    """An id made when it came."""


class Backlog:
    def __init__(self, chats: Chats, engine: Engine) -> None:
        self._chats = chats
        self._engine = engine
        self._host = chats.host
        self._arrival = TypeAdapter(Arrival)

    def _state(self, arrival: Arrival, chat: ChatState) -> WorkflowRunState:
        message, place = arrival.message, place_data(arrival.message.place)
        event = place | {
            "id": message.id,
            "text": message.text,
            "sender": {"id": message.sender.id, "name": message.sender.name},
            "user": arrival.user.id,
            "files": [{"name": _plain_name(file.name), "media_type": file.media_type} for file in message.files],
        }
        return first_state(
            self._chats.plan,
            event,
            id=new_id(),
            owner=arrival.owner,
            user=arrival.user,
            session=chat.session,
            model=chat.model if chat.model in self._host.models else None,
            chat={"topic": self._chats.outgoing, "place": place, "reply_to": message.id, "sender": message.sender.id},
            arrived=arrival.arrived,
        )

    def _key(self, message: ChatMessage) -> str:
        return f"message:{self._chats.event(message.place, message.id)}"

    async def submit(self, arrival: Arrival, chat: ChatState, files: Sequence[Attachment]) -> None:
        """Puts a message for a lone agent node in the run queue. No workflow run is kept of it."""
        plan, state, message = self._chats.plan, self._state(arrival, chat), arrival.message
        planned = Progress(state).next(plan)
        assert planned
        request = turn_request(plan, planned, state, files)
        request.idempotency_key = self._key(message)
        self.attend(await self._host.doors.submit(request), message.place, message.id, arrival.owner)

    def attend(self, started: Started, place: Place, message_id: str | None, owner: str) -> None:
        """The reply does not depend on this: it only comes sooner."""

        async def attend() -> None:
            with suppress(ThreadkeepError):
                async with self._chats.working(place, message_id):
                    await started.result()
            self._host.wake(self._chats.outgoing, owner)

        self._chats.tasks.start(attend())

    def refusal(self, message: ChatMessage, user: User, owner: str, error: ThreadkeepError) -> OutboxEntry:
        log.warning("%s: message %r is refused: %s", owner, message.id, error.message)
        return self._chats.notice(owner, message.place, error.message, user.id, message.id)

    async def work(self, entry: OutboxEntry) -> None:
        arrival, replies = self._arrival.validate_python(entry.data), []
        message, user, owner = arrival.message, arrival.user, arrival.owner
        try:
            if text := await self._act(entry, replace(arrival, user=await self._host.current_user(user))):
                replies.append(self._chats.notice(owner, message.place, text, user.id, message.id))
        except Unavailable:
            raise
        except ThreadkeepError as error:
            replies.append(self.refusal(message, user, owner, error))
        await self._host.outbox.finish(entry, replies)
        self._host.wake(self._chats.outgoing, owner)

    async def _act(self, entry: OutboxEntry, arrival: Arrival) -> str | None:
        """Returns a notice for the sender. It may be called again after a crash, and then does nothing twice."""
        chats, message, plan = self._chats, arrival.message, self._chats.plan
        if message.question_id:
            return await self._answer(arrival, message.question_id, await self._fetch_all(entry, message.files))
        _, chat = await chats.find(message.place, message.sender.id)
        if command := commands.parse(message.text):
            return await commands.obey(self._host, *command, arrival.owner, arrival.user, chat, arrival.arrived)
        async with chats.working(message.place, message.id):
            files = await self._fetch_all(entry, message.files)
            if plan.lone_agent:
                await self.submit(arrival, chat, files)
                return None
            state = self._state(arrival, chat)
            if question := await self._engine.awaited_question(plan, state, message.text):
                entry.data["message"]["question_id"] = question.id
                await self._host.outbox.save(entry)
                return await self._answer(arrival, question.id, files)
            with suppress(NotFound):  # It was erased.
                await self._engine.run(plan, state, files, key=self._key(message), wait=True)
        return None

    async def _answer(self, arrival: Arrival, question_id: str, files: Sequence[Attachment]) -> str | None:
        message = arrival.message
        started = await self._host.doors.submit(
            TurnRequest(
                user=arrival.user,
                owner=arrival.owner,
                question_id=question_id,
                answer=message.text,
                attachments=files,
                idempotency_key=self._key(message),
                redelivered=True,
            )
        )
        if started.record.conversation_id is None:
            return "Thank you. Your answer has been passed on."
        if self._chats.plan.lone_agent:
            self.attend(started, message.place, message.id, arrival.owner)
        else:
            with suppress(NotFound):
                await self._engine.after_answer(await started.result(), arrival.owner)
        return None

    async def _fetch_all(self, entry: OutboxEntry, files: Sequence[RemoteFile]) -> list[Attachment]:
        fetched, left = [], int(limit := self._host.limits.request_bytes)
        too_large = TooLarge(f"The files are larger than {limit:,} bytes (limits.request_bytes), so nothing was done.")
        if sum(file.size or 0 for file in files) > limit:
            raise too_large
        for file in files:
            if (left := left - len(data := await self._fetch(file, left))) < 0:
                raise too_large
            fields: dict[str, Any] = {"name": _plain_name(file.name), "data": data}
            try:
                fetched.append(Attachment(**fields, media_type=file.media_type.partition(";")[0].strip()))
            except ValueError:
                fetched.append(Attachment(**fields))
        if files:
            await self._host.outbox.save(entry)  # Raises if its sender was erased meanwhile.
        return fetched

    async def _fetch(self, file: RemoteFile, most_bytes: int) -> bytes:
        reason = "the service did not send it"
        for tried in range(_FETCH_TRIES):
            try:
                async with asyncio.timeout(_FETCH_SECONDS):
                    return await self._chats.channel.fetch(file, most_bytes)
            except Undeliverable as error:
                reason = str(error).rstrip(".")
                break
            except Exception as error:
                log.warning("%s: a file could not be fetched: %r", self._chats.name, error)
                await asyncio.sleep(min((isinstance(error, ChannelError) and error.retry_after) or tried / 2, 30))
        message = f"I could not get the file {_plain_name(file.name)}: {reason}. Nothing was done."
        raise ThreadkeepError(message, code="file_not_fetched")


def _plain_name(name: str) -> str:
    name = re.split(r"[/\\]", name)[-1].strip()[-200:]
    return name if name.strip(".") else "file"
