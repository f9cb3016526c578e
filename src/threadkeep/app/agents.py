"""Searching and listing a project's agents, and listing its models."""

from threadkeep.app.service import Caller, Service
from threadkeep.core.cues import NO_CUES, Cues
from threadkeep.core.errors import InvalidInput
from threadkeep.core.records import AgentInfo, ModelInfo, SearchResult, User
from threadkeep.core.settings import MOST_MATCHES
from threadkeep.runtime.queue.intake import check_text


class Agents(Service):
    """`app.agents`: the agents and models that a user can choose from."""

    async def search(
        self, query: str, *, user: Caller | None = None, conversation_id: str | None = None, limit: int | None = None
    ) -> SearchResult:
        """The agents that match, best first. Without a user, only those that are open to everyone are searched."""
        caller = await self._user(User("@anyone") if user is None else user)
        if not (query := check_text(query, "query", self._project.settings.limits)).strip():
            raise InvalidInput("The query is empty.")
        if limit is not None and not 1 <= limit <= MOST_MATCHES:
            raise InvalidInput(f"`limit` must be from 1 to {MOST_MATCHES}.")
        await self._store.request_rates.count(caller.id)
        among = self._project.catalogue.among(caller)
        last, cues = await self.search_context(conversation_id, user=caller)
        return await self._runtime.router.search(
            query, among=among, last_agent=last, cues=cues, limit=limit, user=caller.id, groups=caller.groups
        )

    async def search_context(self, conversation_id: str | None, *, user: Caller) -> tuple[str | None, Cues]:
        """What search is told of the user's conversation: the agent that answered last, and the cues."""
        if conversation_id is None:
            return None, NO_CUES
        last = (await self._store.conversations.get(conversation_id, self._id_of(user))).last_agent
        row = (await self._store.conversations.rows([conversation_id])).get(conversation_id)
        return last, row.cues if row else NO_CUES

    async def list_agents(self, *, user: Caller) -> list[AgentInfo]:
        agents = (listing.agent for listing in self._project.catalogue.open_to(await self._user(user)))
        return [
            AgentInfo(name=each.name, title=each.title, description=each.description, examples=list(each.examples))
            for each in agents
        ]

    async def list_models(self, *, user: Caller | None = None) -> list[ModelInfo]:
        models = self._runtime.models
        return [
            ModelInfo(
                name=name,
                harness=each.settings.harness,
                provider=each.settings.provider,
                model=each.settings.model,
                default=each is models.default,
                continues_on=[other.name for other in models.by_name.values() if other.binding == each.binding],
            )
            for name, each in models.by_name.items()
        ]
