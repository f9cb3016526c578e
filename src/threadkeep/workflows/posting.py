"""Saying in a chat how a run ended.

An entry begins with a `run`. That is turned into `posts` once, and `sent` then counts the parts that have gone out.
"""

import asyncio
import logging
from dataclasses import asdict, replace
from typing import Any

from threadkeep.core.channels import ChatMoved, Place, Post, Undeliverable
from threadkeep.core.errors import ThreadkeepError, Unavailable
from threadkeep.core.outbox import OutboxEntry
from threadkeep.core.records import Identity, Question
from threadkeep.core.requests import Notice, TurnRequest
from threadkeep.workflows import values
from threadkeep.workflows.backlog import Backlog
from threadkeep.workflows.chats import Chats
from threadkeep.workflows.nodes import AgentNode

log = logging.getLogger("threadkeep.channels")

_SEND_SECONDS = 60
_SPLIT_ON_THE_LOOP = 2000  # Characters. Reading more Markdown than this would hold up other chats.
_UNANSWERABLE = ("continuation_gone", "cancelled", "question_closed", "answer_overlapped")


class Posting:
    def __init__(self, chats: Chats, backlog: Backlog) -> None:
        self._chats = chats
        self._backlog = backlog
        self._channel = chats.channel
        self._host = chats.host

    async def work(self, entry: OutboxEntry) -> None:
        data, outbox = entry.data, self._host.outbox
        if run := data.pop("run", None):
            data["posts"], direct_messages = await self._posts(entry, run)
            if run["status"] != "ended":
                await outbox.save(entry, direct_messages)
            for each in direct_messages:
                self._host.wake(each.topic, each.lane)
        try:
            await self._send(entry)
        except Undeliverable as error:
            log.warning("%s: a post cannot be delivered, and is dropped: %s", entry.lane, error)
        await self._finish(entry)

    async def _finish(self, entry: OutboxEntry) -> None:
        """What has been sent would be sent again if its entry were read again, so this outlasts an outage."""
        while True:
            try:
                return await self._host.outbox.finish(entry)
            except Unavailable:
                await asyncio.sleep(0.5)

    async def _send(self, entry: OutboxEntry) -> None:
        data, parts = entry.data, []
        for kind, text, *asked in data["posts"]:
            post = Post(kind, text, Question.model_validate(asked[0]) if asked else None, data.get("reply_to"))
            try:
                split = self._channel.split
                parts += await asyncio.to_thread(split, post) if len(text) > _SPLIT_ON_THE_LOOP else split(post)
            except Exception as error:
                log.exception("%s: a post cannot be formatted.", entry.lane)
                parts += self._channel.split(Post("notice", f"My reply could not be shown ({type(error).__name__})."))
        if "place" not in data:
            async with asyncio.timeout(_SEND_SECONDS):
                data["place"] = asdict(await self._channel.direct(data["to"]))
        for number in range(data.get("sent", 0), len(parts)):
            place = Place(**data["place"])
            async with asyncio.timeout(_SEND_SECONDS):
                try:
                    await self._channel.send(place, parts[number])
                except ChatMoved as move:
                    await self._chats.moved(place.chat, move.chat)
                    data["place"]["chat"] = move.chat
                    await self._host.outbox.save(entry)
                    await self._channel.send(replace(place, chat=move.chat), parts[number])
            if number + 1 < len(parts):
                data["sent"] = number + 1
                await self._host.outbox.save(entry)

    async def _posts(self, entry: OutboxEntry, run: dict[str, Any]) -> tuple[list[Any], list[OutboxEntry]]:
        """What to say in the entry's own place, and the direct messages to send."""
        if run["status"] == "ended":
            answer = run.get("answer", "")
            return [["answer", answer] if answer.strip() else ["notice", "Done."]], []
        if run["status"] == "asked":
            return await self._ask(entry, Question.model_validate(run["question"]), run.get("hint"))
        if run["error"]["code"] == "personal":
            return [["notice", await self._continue_in_direct(entry, run["id"])]], []
        posts = [["notice", run["error"]["message"]]]
        if "answered" in run and run["error"]["code"] not in _UNANSWERABLE:
            try:  # The question is still open, and its buttons have gone.
                question = await self._host.doors.get_question(run["answered"], user=entry.lane)
            except Unavailable:
                raise
            except ThreadkeepError:
                return posts, []
            again, direct_messages = await self._ask(entry, question, None)
            return posts + again, direct_messages
        return posts, []

    async def _ask(
        self, entry: OutboxEntry, question: Question, hint: str | None
    ) -> tuple[list[Any], list[OutboxEntry]]:
        text = "\n\n".join(filter(None, (hint, question.text.strip()))) or "?"
        shown = question.model_copy(update={"conversation_id": None}).model_dump(mode="json")
        if not question.waits_for:
            return [["question", text, shown]], []
        kind, _, name = question.to.partition(":")
        whom = name if kind == "user" else f"the group {name}"
        askers = await self._host.chats.people(self._chats.name, f"user:{question.asked_by}")
        asker = next((each.user.name for each in askers if each.user.name), question.asked_by)
        post = ["question", f"A question on behalf of {_literal(asker)}:\n\n{text}", shown]
        entries = [
            OutboxEntry(
                entry.topic, f"{entry.topic} {sender}", {"to": sender, "posts": [post]}, user, entry.conversation_id
            )
            for sender, user in (await self._reachable(question)).items()
        ]
        if not entries:
            log.warning("%s: %s has not written to this bot, and cannot be asked through it.", entry.lane, question.to)
            notice = f"This needs an answer from {whom}, whom I cannot reach here. The question waits on the web page."
            return [["notice", notice]], []
        return [["notice", f"I have asked {whom}, and will reply here."]], entries

    async def _reachable(self, question: Question) -> dict[str, str]:
        """The senders who may answer, each with their user's id."""
        chats, found = self._chats, {}
        people = await self._host.chats.people(chats.name, question.to)
        senders = [each.identity for each in people if chats.allows(each.identity.id, each.admitted_in)]
        sender_id = question.to.removeprefix(f"user:{chats.source}:")
        if not people and sender_id != question.to and chats.allows(sender_id):
            senders.append(Identity(chats.source, sender_id))  # type: ignore[arg-type]
        for sender in senders:
            try:
                if (user := await chats.identify(sender)) and question.is_for(user):
                    found[sender.id] = user.id
            except Unavailable:
                raise
            except Exception:
                log.exception("%s: the `identify` hook failed for sender %r.", chats.name, sender.id)
        return found

    async def _continue_in_direct(self, entry: OutboxEntry, run_id: str) -> str:
        """Repeats a request that a personal agent would not take in a group, and returns what to tell the group."""
        chats, doors, data = self._chats, self._host.doors, entry.data
        planned = chats.plan.steps.get(data["node"])
        people = await self._host.chats.people(chats.name, f"user:{entry.author}")
        person = next((each for each in people if each.identity.id == data["sender"]), None)
        try:
            if not (planned and isinstance(planned.node, AgentNode) and person):
                raise Undeliverable("the workflow or the sender has changed")
            run = await doors.get_run(run_id, user=entry.lane)
            async with asyncio.timeout(_SEND_SECONDS):
                place = await self._channel.direct(person.identity.id)
            owner, chat = await chats.find(place, person.identity.id)
            await chats.claim_direct(owner, chat, person.user)
            files = [await doors.get_attachment(run.id, at, user=entry.lane) for at in range(len(run.attachments))]
            request = TurnRequest(
                user=await self._host.current_user(person.user),
                owner=owner,
                key=values.conversation_key(chats.plan.workflow.name, planned.id, data["key"], chat.session),
                agent=run.agent,
                message=run.message,
                attachments=files,
                model=chat.model if chat.model in self._host.models else planned.node.model,
                shared_volume=chats.plan.workflow.shared_volume(planned.node),
                notice=Notice(entry.topic, owner, {"place": asdict(place)}),
                idempotency_key=f"personal:{run.id}",
                redelivered=True,
            )
            self._backlog.attend(await doors.submit(request), place, None, owner)
        except Unavailable:
            raise
        except (Undeliverable, ThreadkeepError) as error:
            log.warning("%s: a personal request cannot go on in a direct message: %s", entry.lane, error)
            return "That is personal. Ask me in a direct message."
        return "That is personal, so I will reply in a direct message. If none comes, write to me there."


def _literal(text: str) -> str:
    """A name as Markdown that shows it as it is."""
    return "".join(f"\\{each}" if each in "\\`*_[]<>&~|" else each for each in " ".join(text.split()))
