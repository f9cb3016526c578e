"""The doors that read."""

from threadkeep.app.base import Caller, DoorsBase
from threadkeep.core.doors import Order
from threadkeep.core.errors import InvalidInput, NotFound
from threadkeep.core.records import (
    AgentInfo,
    Attachment,
    Conversation,
    ConversationPage,
    ConversationState,
    ModelInfo,
    QuestionPage,
    RunPage,
    TurnPage,
)
from threadkeep.store import StoredRun, paging


class ReadingDoors(DoorsBase):
    async def get_conversation(self, conversation_id: str, *, user: Caller) -> Conversation:
        store, owner = self.parts.store, self._id_of(user)
        summary = await store.conversations.get(conversation_id, owner)
        for _ in range(5):  # Read again if a turn commits meanwhile, so that all parts show the same moment.
            seen = summary
            live_runs = await store.queue.ids_in(conversation_id)
            questions = await store.questions.open_in(conversation_id)
            if (summary := await store.conversations.get(conversation_id, owner)).turns == seen.turns:
                break
        state = await store.conversations.state(conversation_id, summary.turns)
        return Conversation(**vars(summary), conv=state.conv, questions=questions, live_runs=live_runs)

    async def get_state(self, conversation_id: str, turn: int, *, user: Caller) -> ConversationState:
        """The shared variables as a past turn left them, and which of them it changed."""
        conversations = self.parts.store.conversations
        turns = (await conversations.get(conversation_id, self._id_of(user))).turns
        if not 0 <= turn <= turns:
            raise NotFound(f"This conversation has {turns} turns.", code="unknown_turn")
        return await conversations.state(conversation_id, turn)

    async def find_conversation(self, key: str, *, user: Caller) -> str | None:
        """The id of the conversation that a request with this `key` would continue for this owner."""
        return await self.parts.store.conversations.find(self._id_of(user), key)

    async def get_attachment(self, run_id: str, index: int, *, user: Caller) -> Attachment:
        handle = await self.following.find(run_id, self._id_of(user))
        run = handle.record
        if not 0 <= index < len(run.attachments) or run.conversation_id is None:
            raise NotFound("This run has no such attachment.", code="unknown_attachment")
        return await self.parts.store.attachments.get(run.conversation_id, run.attachments[index])

    async def list_turns(
        self,
        conversation_id: str,
        *,
        user: Caller,
        cursor: str | None = None,
        limit: int = 100,
        order: Order = "oldest",
    ) -> TurnPage:
        await self.parts.store.conversations.get(conversation_id, self._id_of(user))
        if order not in ("oldest", "newest"):
            raise InvalidInput("`order` must be 'oldest' or 'newest'.")
        return await self.parts.store.runs.turns(conversation_id, cursor, limit, order)

    async def list_conversations(
        self, *, user: Caller, cursor: str | None = None, limit: int = 100
    ) -> ConversationPage:
        return await self.parts.store.conversations.page(self._id_of(user), cursor, limit)

    async def list_questions(self, *, user: Caller, cursor: str | None = None, limit: int = 100) -> QuestionPage:
        """The open questions that the user may answer, newest first."""
        return await self.parts.store.questions.waiting_for(await self._user(user), cursor, limit)

    async def list_runs(
        self, *, user: Caller, conversation_id: str | None = None, cursor: str | None = None, limit: int = 100
    ) -> RunPage:
        """Newest first, with those that failed and those still under way."""
        store, owner = self.parts.store, self._id_of(user)
        before = paging.start(cursor, limit, paging.LAST)

        def key(run: StoredRun) -> paging.Key:
            return 0 if conversation_id is None else run.turn, run.record.id

        if conversation_id is None:
            live = await store.queue.ids_of(owner)
            finished = await store.runs.of_owner(owner, before[1], limit + 1)
        else:
            await store.conversations.get(conversation_id, owner)
            live = await store.queue.ids_in(conversation_id)
            finished = await store.runs.of_conversation(conversation_id, before, limit + 1)
        runs = {run.record.id: run for run in (*[await store.find_run(each) for each in live], *finished) if run}
        ordered = sorted((run for run in runs.values() if key(run) < before), key=key, reverse=True)
        found, more = paging.page(ordered, limit, key)
        return RunPage(runs=[self.scheduler.handle(run).record for run in found], next=more)

    async def list_agents(self, *, user: Caller) -> list[AgentInfo]:
        agents = (listing.agent for listing in self.parts.catalogue.open_to(await self._user(user)))
        return [
            AgentInfo(name=each.name, description=each.description, examples=list(each.examples)) for each in agents
        ]

    async def list_models(self, *, user: Caller | None = None) -> list[ModelInfo]:
        models = self.parts.models
        return [
            ModelInfo(
                name=name,
                harness=each.settings.harness,
                provider=each.settings.provider,
                model=each.settings.model,
                default=each is models.default,
            )
            for name, each in models.by_name.items()
        ]
