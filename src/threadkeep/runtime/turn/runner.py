"""`TurnRunner`: one turn, from the claim on its conversation to the changes that it would commit."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING

from threadkeep.authoring import Ask, HandOver
from threadkeep.authoring.outcomes import Pause
from threadkeep.authoring.state import RunState
from threadkeep.core.budget import SMALL_BYTES, Budget, Hold
from threadkeep.core.cues import asked_in
from threadkeep.core.errors import ThreadkeepError, TooLarge
from threadkeep.core.handovers import NOTE_WITHHELD
from threadkeep.core.i18n import tr
from threadkeep.core.isolation import running_agent
from threadkeep.core.quoting import excerpt, first_paragraph
from threadkeep.core.records import AttachmentInfo, Question
from threadkeep.core.settings import Settings
from threadkeep.runtime.actions import TurnActions, as_steps, describe_for_user
from threadkeep.runtime.active_run import ActiveRun
from threadkeep.runtime.catalogue import Catalogue, Models
from threadkeep.runtime.connections import holding
from threadkeep.runtime.connections.turn import TurnTokens
from threadkeep.runtime.context.builder import ContextBuilder
from threadkeep.runtime.context.passages import TurnPassages, without_passages
from threadkeep.runtime.conversation_cache import CachedConversation, ConversationCache
from threadkeep.runtime.guard import Guard
from threadkeep.runtime.handovers import HandoverChanges
from threadkeep.runtime.parts import LaterParts
from threadkeep.runtime.questions import Asker, audit_entry
from threadkeep.runtime.queue.stragglers import wait_for_stragglers
from threadkeep.runtime.routing.decision import Decision, FailedAnswer, NoMatch, RunAgent, ServerReply, Unmatched
from threadkeep.runtime.routing.handovers import PersonTurn
from threadkeep.runtime.routing.router import TurnRouter
from threadkeep.runtime.telemetry import Telemetry
from threadkeep.runtime.timers import CallbackUrls, TurnTimers, refuse_endless_chain
from threadkeep.runtime.tools.calls import ToolCalls
from threadkeep.runtime.tools.mcp import McpTools
from threadkeep.runtime.turn.executor import AgentExecutor
from threadkeep.runtime.turn.memory import TurnMemory
from threadkeep.runtime.turn.model_calls import ModelCalls
from threadkeep.runtime.volumes import TurnVolumes, Volumes
from threadkeep.search import Router
from threadkeep.store import Store
from threadkeep.store.admission import title_of
from threadkeep.store.questions import PAUSED_REPLY
from threadkeep.store.records import ConversationRow, Exchange, QuestionClosing, Resumption, TurnChanges

if TYPE_CHECKING:
    from threadkeep.documents.library import Library
    from threadkeep.runtime.connections.vault import Vault


@dataclass(frozen=True)
class TurnRunner:
    """Routes a claimed run, runs its agent or has the server reply, and collects what that changes."""

    settings: Settings
    env: Mapping[str, str]
    catalogue: Catalogue
    models: Models
    store: Store
    routing: TurnRouter
    cache: ConversationCache
    volumes: Volumes
    mcp: McpTools
    telemetry: Telemetry
    attachment_bytes: Budget
    """The budget for the attachments that running turns keep in memory."""
    callback_urls: CallbackUrls
    _: KW_ONLY
    search: Router
    library: "Library | None"
    vault: "Vault | None"
    _use_own_models: set[str] = field(default_factory=set, init=False)
    """The agents that have called `run.add_usage`. Their calls cannot be held to a daily budget, so their turns are."""

    async def run(
        self, active: ActiveRun, conversation: ConversationRow, *, waited: bool
    ) -> tuple[TurnChanges, CachedConversation]:
        """Returns the turn's changes, none of which is stored yet, and the cached conversation that they apply to."""
        if conversation.has_stragglers:
            active.overlap_notice = await wait_for_stragglers(self.store, active.queued.conversation_id)
        with self.telemetry.turn(active.record):
            decision = await self.routing.decide(active.queued, conversation, waited=waited)
            decision = holding.take_up(self.store, self.catalogue, decision)
            chosen = await self._record_decision(active, decision)
            files = chosen.message.attachments if isinstance(chosen, RunAgent) else []
            with await self._room_for_attachments(active, files):
                cached = await self.cache.load(active.queued.conversation_id, conversation)
                changes = await self._changes(active, conversation, chosen, cached)
                await LaterParts(self.store).after_turn(active, chosen, conversation, changes)
                return changes, cached

    async def _record_decision(self, active: ActiveRun, decision: Decision) -> RunAgent | ServerReply:
        """Puts the decision on the run's record, and raises if the turn goes no further."""
        record = active.record
        if decision.matches:
            record.matches, record.tied = list(decision.matches), decision.tied
        if decision.answered:
            record.answered = decision.answered
        if decision.parts:
            record.parts = list(decision.parts)
        active.rest = decision.rest
        if isinstance(decision, RunAgent):
            record.by_server = decision.explains
            if decision.records_message:
                record.attachments = decision.message.attachments
                record.agent_message = None if decision.message.text == record.message else decision.message.text
        elif isinstance(decision, ServerReply):
            record.by_server, record.hint = True, decision.hint
            if decision.parts and decision.in_history:  # The other parts may be for agents with private histories.
                record.agent_message = next(each.text for each in decision.parts if each.agent)
        elif isinstance(decision, FailedAnswer):
            if decision.agent:
                record.agent, record.routed_by = decision.agent, "answer"
            raise decision.error
        else:
            raise Unmatched(decision.language if isinstance(decision, NoMatch) else "")
        record.agent, record.routed_by = decision.agent, decision.routed_by
        record.notices.extend(decision.notices)
        active.emit("routed", {"agent": record.agent, "routed_by": record.routed_by})
        if record.parts or (record.answered and record.answered != active.request.question_id):
            # From here on a second answer, or a cancellation of the question, is refused, and a crash loses no part.
            await self.store.save_progress(record, durable=False)
        return decision

    async def _changes(
        self, active: ActiveRun, before: ConversationRow, chosen: RunAgent | ServerReply, cached: CachedConversation
    ) -> TurnChanges:
        """Begins with what the request alone decides, gets the reply, and adds that as an answer or a question."""
        queued, request, listing = active.queued, active.request, self.catalogue.listings.get(chosen.agent)
        earlier = chosen.question.resumption if chosen.question else None  # The turn goes on where that was asked.
        in_group = (request.origin.in_group and not queued.from_outside) or bool(earlier and earlier.in_group)
        volume = (earlier or request).shared_volume
        binds = request.model or (isinstance(chosen, RunAgent) and not chosen.listing.agent.model)
        after = replace(self.models.bind(before, request.model) if binds else before, turn=before.turn + 1)
        if not chosen.is_aside:
            after.asking = None
        if not (chosen.is_aside or chosen.keeps_last_agent):
            after.set_last_agent(chosen.agent)
        speaker = active.record.author_name = (
            (queued.user.name or queued.user.id) if (in_group or queued.from_outside) and not chosen.timer else None
        )
        author, files = chosen.requester.id, tuple(active.record.attachments)
        said = request.message if active.record.agent_message is None else active.record.agent_message
        title = title_of(request.message, queued.attachments) if after.turn <= 2 else None
        is_own_request = chosen.routed_by == "search" and not (in_group or queued.from_outside or chosen.question)
        changes = TurnChanges(
            run=active.record,
            conversation_id=queued.conversation_id,
            from_outside=queued.from_outside,
            reply_to=request.reply_to,
            question_reply_to=earlier.reply_to if earlier else None,
            conversation=after,
            exchange=Exchange(after.turn, chosen.agent, author, said, "", (), files, speaker),
            history=listing.history.stored_as(chosen.agent) if listing and chosen.in_history else None,
            title=title if after.turn == 1 else None,
            better_title=title if after.turn == 2 and is_own_request else None,
            closed_questions=chosen.closes,
            question_had_timers=bool(earlier and earlier.has_timers),
            reminded=chosen.reminded,
            cancelled_timer=chosen.cancels,
            timer=chosen.timer,
        )
        resumption = Resumption(chosen.requester, {}, None, volume, in_group, changes.address)
        if hook := self.catalogue.guard:
            active.guard = Guard(hook, chosen.requester, chosen.agent, queued.conversation_id)
        says: str | Pause | Question
        if isinstance(chosen, ServerReply):
            says, has_acted = chosen.says, False
            if self.library and changes.history and not isinstance(chosen, PersonTurn):
                # It may quote an earlier turn's question, or say the text of its timer.
                restricted = await self.store.histories.restricted(queued.conversation_id, changes.history, before.turn)
                changes.exchange.restricted = tuple(sorted(restricted))
        elif chosen.listing.agent.personal and in_group:
            raise ThreadkeepError(
                tr("Agent {agent} is personal: it answers in a direct message.", agent=repr(chosen.agent)),
                code="personal",
            )
        elif (tokens := self._tokens_for(active, chosen)) and (missing := await tokens.first_missing()):
            says = holding.hold(missing, self.settings, self.callback_urls.home, active, chosen, changes)
            has_acted = False
        else:
            says, has_acted = await self._run_agent(active, chosen, changes, cached, resumption, tokens)
        if active.guard:
            says = await active.guard.for_user(says, active.record)
        if isinstance(says, Ask):
            state = replace(
                resumption, arguments=says.arguments, values=says.values, acted=has_acted, has_timers=says.has_timers
            )
            says = await Asker(self.store, self.catalogue, self.settings).ask(changes, says, state)
        elif isinstance(says, HandOver):
            if changes.exchange.restricted and says.note:  # The whole group reads it, and so do auditors.
                says = replace(says, note=NOTE_WITHHELD)
            state = replace(resumption, arguments=says.arguments)
            says = await HandoverChanges(self.store, self.catalogue, self.settings).open(
                changes, says, state, queued.owner
            )
        if chosen.timer and (changes.new_timers or changes.new_handover):
            await refuse_endless_chain(self.store, self.settings.limits, changes)
        if isinstance(says, Question):
            changes.exchange.answer, has_acted = says.text, has_acted or bool(says.waits_for)
            after.asking = await self._asking_after_aside(changes, says) if chosen.is_aside else says.id
            outcome: dict[str, object] = {"status": "asked", "question": says}
        else:
            changes.exchange.answer, outcome = says, {"status": "ended", "answer": says}
        if active.record.is_unprompted and says == "" and not changes.exchange.steps:
            changes.history = None
        if isinstance(chosen, PersonTurn):
            await HandoverChanges(self.store, self.catalogue, self.settings).record(changes, chosen)
        if not active.record.by_server:
            after.set_acted(chosen.agent, has_acted or (chosen.is_aside and before.has_acted(chosen.agent)))
            if has_acted or changes.settled_actions or changes.new_timers or changes.new_handover:
                outcome["acted"] = True
        is_fresh = after.session_start == after.turn
        changes.run = active.final_record(active.record.notices, turn=after.turn, fresh_session=is_fresh, **outcome)
        return changes

    def _tokens_for(self, active: ActiveRun, chosen: RunAgent) -> TurnTokens | None:
        if self.vault and chosen.listing.connections and not chosen.explains:
            return TurnTokens(self.vault, chosen.requester.id, chosen.listing.connections, active.redact)
        return None

    async def _asking_after_aside(self, changes: TurnChanges, asked: Question) -> str:
        """The question that plain text answers after a woken turn has asked: the person's open one, or else the new."""
        held = changes.conversation.asking
        if held is None or held == asked.id or any(held == each for each, _ in changes.closed_questions):
            return asked.id
        stored = await self.store.questions.get(held)
        if stored is None or stored.status != "open" or stored.question.waits_for:
            return asked.id
        if not asked.waits_for:
            earlier = excerpt(first_paragraph(stored.question.text))
            changes.run.notices.append(
                tr("A plain reply still answers my earlier question, {question}, and not this one.", question=earlier)
            )
        return held

    async def _run_agent(
        self,
        active: ActiveRun,
        chosen: RunAgent,
        changes: TurnChanges,
        cached: CachedConversation,
        resumption: Resumption,
        tokens: TurnTokens | None,
    ) -> tuple[str | Pause, bool]:
        """Adds what the agent changes to `changes`. Returns what it says, and whether its own code has acted."""
        store, limits, record, after = self.store, self.settings.limits, active.record, changes.conversation
        agent, author, conversation_id = chosen.listing.agent, chosen.requester.id, changes.conversation_id
        volume = resumption.shared_volume
        running_agent.set(agent.name)
        record.model = agent.model or (after.model if self.models.default else None)
        failed = await store.actions.of_author(conversation_id, author) if after.has_actions else ()
        active.actions = actions = TurnActions(record, agent.name, author, failed)
        if active.files and chosen.message.attachments is active.queued.attachments:
            attachments = list(active.files)
        else:
            attachments = [await store.attachments.get(conversation_id, each) for each in chosen.message.attachments]
        active.volumes = volumes = TurnVolumes(self.volumes, conversation_id, volume, agent)
        await volumes.prepare()
        state = RunState(agent.name, agent.sets, self.catalogue.names, cached.variables)
        context = ContextBuilder(store, self.settings, self.env, cached, actions, changes.exchange.speaker, self.search)
        model_calls = ModelCalls(store.daily_usage, self.telemetry, limits, active, chosen.requester)
        tool_calls = ToolCalls(store, self.telemetry, limits, active, actions, state)
        state.timers = timers = TurnTimers(
            store, limits, self.callback_urls, self.catalogue.listings, active, agent.name, resumption
        )
        executor = AgentExecutor(
            self.models,
            self.mcp,
            limits,
            active,
            chosen,
            after,
            state,
            volumes,
            context,
            model_calls,
            tool_calls,
            timers,
        )
        executor.tokens = tokens
        if (use := chosen.listing.memory) and not chosen.explains:
            executor.memory = TurnMemory(
                store.memory, limits.memory_bytes, active, agent.name, use, author, in_group=resumption.in_group
            )
            state.person = await executor.memory.read()
        if self.library and agent.documents:
            groups = () if resumption.in_group else chosen.requester.groups
            executor.passages = TurnPassages(self.library, agent.documents, author, groups, context.notify)

        if agent.name in self._use_own_models:
            await model_calls.check_budgets()
        try:
            says = await executor.execute(attachments, self.env)
        finally:
            if model_calls.added:
                self._use_own_models.add(agent.name)
                await model_calls.charge_added()

        changes.memory = active.redact(await executor.memory.changes()) if executor.memory else None
        changes.variables, changes.variables_before = active.redact(state.changes()), cached.variables
        limit = limits.variables_bytes
        if changes.variables and cached.bytes_with(changes.variables) > max(limit, cached.variable_bytes):
            raise TooLarge(
                f"The conversation's variables would be larger than {limit:,} bytes (limits.variables_bytes)."
            )
        await timers.add_to(changes)
        changes.new_timers = active.redact(changes.new_timers)
        changes.side_exchanges, changes.exchange.steps = context.added_exchanges(), tuple(executor.steps)
        if passages := executor.passages:
            changes.exchange.steps, changes.exchange.citations = without_passages(executor.steps), len(record.citations)
            context.restricted |= passages.restricted(self.catalogue)
        changes.exchange.restricted = tuple(sorted(context.restricted))
        for exchange in chain.from_iterable(changes.side_exchanges.values()):
            exchange.restricted = changes.exchange.restricted
        changes.files = await volumes.changes(author if volume is not None or active.queued.owner != author else None)
        if chosen.answer and chosen.question and not chosen.was_held:
            changes.decision = audit_entry(chosen.question, chosen.answer, record.author)
        changes.exchange.answer = says if isinstance(says, str) else says.text
        changes.summaries = context.summaries.wanted(changes, chosen.requester)
        if not chosen.explains:
            _settle_actions(changes, actions)
        if isinstance(says, str) and not chosen.is_aside:
            after.last_answer = asked_in(says) or ("model" if executor.used_model else "plain")
        hands_over = isinstance(says, HandOver) and not executor.steps  # Its own code does, and not a model's tool.
        return says, executor.own_action is not None or timers.has_acted or hands_over or _acted_before(chosen)

    async def _room_for_attachments(self, active: ActiveRun, files: list[AttachmentInfo]) -> Hold:
        """A turn keeps its attachments in memory while it runs, so it waits until the budget has room for them."""
        user, size = active.queued.user.id, sum(each.size for each in files)
        if size <= SMALL_BYTES:
            return self.attachment_bytes.charge(user, 0)
        if hold := self.attachment_bytes.take_now(user, size):
            return hold
        active.files = ()  # They are stored, and are read back after the wait.
        return await self.attachment_bytes.take(user, size)


def _acted_before(chosen: RunAgent) -> bool:
    """Whether the agent's own code acted, or asked somebody else, in the questions that led to this turn."""
    if chosen.answer is None or (stored := chosen.question) is None or stored.resumption is None:
        return False
    asked_another = stored.question.waits_for and not stored.continuation.startswith(PAUSED_REPLY)
    return stored.resumption.acted or bool(asked_another)


def _settle_actions(changes: TurnChanges, actions: TurnActions) -> None:
    """The turn's own actions need no more tracking, and those of its agent's failed turns enter the history."""
    if actions.taken:
        changes.settled_actions = list(actions.taken)
        replaced: list[QuestionClosing] = [(each, "replaced") for each in actions.questions_to_close()]
        changes.closed_questions = [*changes.closed_questions, *replaced]
    if failed := actions.not_in_history():
        changes.updated_actions = [replace(each, told=True) for each in failed]
        changes.exchange.steps = (*as_steps(failed), *changes.exchange.steps)
        # An answer that failed part-way is not undone by answering otherwise now.
        if sentences := describe_for_user([each for each in failed if changes.run.answered in each.questions]):
            changes.run.notices.append(tr("An earlier answer to this question failed part-way.") + f" {sentences}")
