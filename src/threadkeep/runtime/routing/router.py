"""Routing's entry point: what a request does, now that its conversation's earlier turns have finished.

A named call runs its agent, and an answer goes to its question. Plain text is tried, in this order, as an answer to the
question just asked, as "try again", as small talk, and as a request for the agent that search picks.
"""

from dataclasses import replace

from threadkeep.core.answers import Unclear, is_puzzled, is_refusal, is_stalling, takes_back
from threadkeep.core.errors import no_such
from threadkeep.core.i18n import tr
from threadkeep.core.quoting import excerpt, first_paragraph, own_words
from threadkeep.core.records import RoutedBy, RunRecord
from threadkeep.core.requests import Answer, ClosedQuestion, EndedHandover, HelperReply, NamedAgent, Parts, Wake
from threadkeep.core.settings import SearchSettings
from threadkeep.runtime.catalogue import Catalogue, Models
from threadkeep.runtime.routing import groups, handovers, server_questions
from threadkeep.runtime.routing.answers import HOW_TO_CANCEL, AnswerRouter, ask_again
from threadkeep.runtime.routing.choices import GO_ON, ChoiceRouter
from threadkeep.runtime.routing.decision import Decision, NoMatch, RoutingInput, RunAgent, ServerReply, UserMessage
from threadkeep.runtime.routing.follow_ups import FollowUpRouter, NoNews
from threadkeep.runtime.routing.timers import TimerRouter
from threadkeep.search import Decision as SearchDecision
from threadkeep.search import Router
from threadkeep.search.small_talk import SmallTalk, has_thanks, is_retry, without_names, without_thanks
from threadkeep.store import Store, paging
from threadkeep.store.questions import BY_SERVER, holds_message
from threadkeep.store.queued_runs import QueuedRun
from threadkeep.store.records import ConversationRow, StoredQuestion

_RECENT_RUNS = 5


class TurnRouter:
    """Decides what each turn does. It reads the store, and never writes to it."""

    def __init__(
        self, store: Store, catalogue: Catalogue, models: Models, search: Router, settings: SearchSettings
    ) -> None:
        self._store, self._catalogue, self._search, self._fallback = store, catalogue, search, settings.fallback
        self._follow_ups = FollowUpRouter(store, catalogue, models, settings)
        self._choices = ChoiceRouter(store, catalogue, self._follow_ups, settings)
        self._answers = AnswerRouter(store, catalogue, search, self._follow_ups, self._choices)
        self._timers = TimerRouter(store, catalogue)

    async def decide(self, run: QueuedRun, conversation: ConversationRow, *, waited: bool) -> Decision:
        request, target = run.request, run.request.target
        if isinstance(target, ClosedQuestion):
            return await server_questions.announcement(self._store, target.question_id)
        if isinstance(target, HelperReply | EndedHandover):
            return await handovers.own_turn(self._store, run, target)
        if conversation.handover and (to_person := await handovers.during(self._store, run, conversation.handover)):
            return to_person
        if too_late := await handovers.after(self._store, run):
            return too_late
        user = await self._store.users.current(run.user) if waited else run.user
        if isinstance(target, Wake):
            return await self._timers.decide(target, user)
        message = UserMessage(request.message, request.words, run.attachments)
        if isinstance(target, NamedAgent):
            if not (target.typed or (request.origin.relayed and conversation.has_acted(target.name))):
                return RunAgent(self._catalogue.get(target.name, user), "named", user, message)
            turn = RoutingInput(run, conversation, user, message, frozenset([target.name]), waited)
            return await (self._text(turn) if target.typed else self._relayed(turn, target.name))
        if isinstance(target, Parts):
            turn = RoutingInput(run, conversation, user, message, frozenset(), waited)
            return await self._choices.next_part(turn, target)
        if isinstance(target, Answer):
            among = self._catalogue.among(user, target.agents or ())
            return await self._answer(RoutingInput(run, conversation, user, message, among, waited), target)
        among = self._catalogue.among(user, target.agents)
        return await self._text(RoutingInput(run, conversation, user, message, among, waited))

    def _run(self, turn: RoutingInput, agent: str, routed_by: RoutedBy) -> RunAgent:
        return RunAgent(self._catalogue.get(agent, turn.user), routed_by, turn.user, turn.message)

    async def _relayed(self, turn: RoutingInput, agent: str) -> Decision:
        """An assistant passes on a person's words to an agent that has acted."""
        chosen, talk = self._run(turn, agent, "named"), await self._small_talk(turn)
        reply = await self._follow_ups.courtesy(turn, talk, agent) if talk else None
        return reply or await self._follow_ups.without_repeating(turn, chosen)

    async def _answer(self, turn: RoutingInput, target: Answer) -> Decision:
        stored = await self._store.questions.get(target.question_id)
        if stored is None or not stored.question.is_for(turn.user):
            raise no_such("question")
        if target.typed:
            return await self._answers.typed(turn, stored)
        return await self._answers.answer(turn, stored, target.value)

    async def _text(self, turn: RoutingInput) -> Decision:
        """Plain text. A question of the server's own gets the first look at it, and is withdrawn if not answered."""
        asked = await self._answers.latest_question(turn)
        if not asked and (asked := await groups.interrupted_question(self._store, turn)):
            if groups.may_answer_a_colleague(turn, asked):
                return ask_again(turn, asked)
            turn = replace(turn, interrupted=True)
        if asked and turn.request.own_words == "":  # A bare forward answers nothing.
            return ask_again(turn, asked)
        if not (asked and asked.continuation.startswith(BY_SERVER)):
            return await self._answer_or_request(turn, asked, None)
        if decision := await self._answers.typed_for_server(turn, asked):
            return decision
        offer = asked if asked.continuation == server_questions.RUN_AGAIN else None
        decision = await self._answer_or_request(turn, await self._answers.question_behind(asked), offer)
        is_retried_part = is_retry(turn.request.words) and isinstance(decision, RunAgent) and decision.records_message
        if asked.continuation == GO_ON and is_retried_part and (rest := asked.held_parts):
            decision = replace(decision, rest=rest.agreed())
        return replace(decision, closes=(*decision.closes, (asked.question.id, "replaced")))

    async def _answer_or_request(
        self, turn: RoutingInput, asked: StoredQuestion | None, offer: StoredQuestion | None
    ) -> Decision:
        """`asked` is an agent's open question. `offer` is an offer to run an agent again, which the text ignores."""
        request, conversation, hint = turn.request, turn.conversation, None
        if asked:
            try:
                return await self._answers.typed(turn, asked)
            except Unclear as unclear:
                wants_out = is_refusal(request.words) or takes_back(request.words)
                hint = f"{unclear.message} {tr(HOW_TO_CANCEL)}" if wants_out else unclear.message
        asked = asked if asked and asked.question.agent in turn.among else None
        last = conversation.last_agent if conversation.last_agent in turn.among else None

        wants_retry = is_retry(request.words) and not turn.is_data
        if (wants_retry or conversation.has_actions) and (failed := await self._latest_failure(turn)):
            if wants_retry and (retry := await self._retry(turn, failed)):
                return retry
            if not asked:  # What follows a turn that acted and then failed is about that turn.
                last = failed.agent

        talk = SmallTalk.NONE if turn.is_data or turn.message.attachments else await self._small_talk(turn)
        if talk and asked:
            return await self._answers.unanswered(turn, asked, hint)
        if talk and (reply := await self._follow_ups.courtesy(turn, talk, last)):
            return reply

        if not asked and (withdrawal := await self._follow_ups.cancelling_earlier(turn, last)):
            return withdrawal

        if request.agent is not None and not asked:
            chosen = self._run(turn, request.agent, "named")
            return chosen if request.origin.scripted else await self._follow_ups.without_repeating(turn, chosen)
        if not asked and (news := await self._follow_ups.news_of_waiting(turn, last)):
            return news
        found = SearchDecision(last, "follow_up") if talk and last else await self._find(turn, last)
        if asked and found.routed_by == "follow_up":
            decision = self._added_to_held(turn, asked) or await self._answers.unanswered(turn, asked, hint)
        else:
            decision = await self._choices.for_message(turn, found) or await self._run_found(turn, found, offer)
            decision = _leaving_open(replace(decision, passes_over=asked), asked) if asked else decision
        return decision if decision.parts else replace(decision, matches=found.matches, tied=found.tied)

    def _added_to_held(self, turn: RoutingInput, asked: StoredQuestion) -> Decision | None:
        """A follow-up joins the message that waits for a sign-in, which must not run without its correction."""
        words = turn.request.words
        if not holds_message(asked) or asked.attempted or is_stalling(words) or is_puzzled(words) or takes_back(words):
            return None
        both = server_questions.joined(server_questions.held_message(asked), turn.message)
        chosen = self._run(replace(turn, message=both), asked.question.agent, "follow_up")
        return replace(chosen, passes_over=asked, closes=((asked.question.id, "replaced"),))

    async def _small_talk(self, turn: RoutingInput) -> SmallTalk:
        """The kind of small talk that the message is. Thanks may name a helper or an approver who has just written."""
        text = turn.request.words
        if (talk := self._catalogue.small_talk(text)) or not (turn.conversation.acted and has_thanks(text)):
            return talk
        runs, _ = await self._store.runs.of_conversation(turn.run.conversation_id, paging.LAST, 2 * _RECENT_RUNS)
        names = [each.record.helper or each.record.author_name or "" for each in runs]
        return self._catalogue.small_talk(without_names(text, names))

    async def _latest_failure(self, turn: RoutingInput) -> RunRecord | None:
        """The author's latest run that reached an agent, if it failed."""
        runs, _ = await self._store.runs.of_conversation(turn.run.conversation_id, paging.LAST, _RECENT_RUNS)
        for run in (each.record for each in runs):
            if run.author == turn.user.id and run.agent and not (run.by_server or run.is_unprompted):
                return run if run.status == "failed" and run.agent in turn.among else None
        return None

    async def _retry(self, turn: RoutingInput, failed: RunRecord) -> Decision | None:
        """Makes a failed request again. A question whose answer failed is put again."""
        if failed.answered:
            stored = await self._store.questions.get(failed.answered)
            if stored and stored.status == "open" and stored.question.connection:  # There is nothing to decide anew.
                return await self._answers.answer(turn, stored, True)
            return ask_again(turn, stored) if stored and stored.status == "open" else None
        text = failed.agent_message or failed.message
        message = UserMessage(text, own_words(text), failed.attachments)
        chosen = self._run(replace(turn, message=message), failed.agent or "", failed.routed_by or "named")
        return replace(chosen, records_message=bool(failed.parts or failed.part_of or failed.agent_message))

    async def _find(self, turn: RoutingInput, last: str | None) -> SearchDecision:
        if not (text := turn.request.words).strip():
            return SearchDecision(last, "follow_up")
        text = without_thanks(text) if turn.conversation.acted else text
        return await self._search.route(
            text,
            among=turn.among,
            last_agent=last,
            cues=turn.conversation.cues,
            user=turn.user.id,
            groups=turn.document_groups,
            split=self._choices.splits(turn),
        )

    def _takes_any(self, turn: RoutingInput, agent: str) -> bool:
        """Whether the last agent, or the fallback agent, should get a message in a language that search cannot read."""
        is_open = turn.conversation.last_answer != "plain" or self._catalogue.listings[agent].agent.follow_ups
        return self._fallback in turn.among or bool(is_open)

    async def _run_found(self, turn: RoutingInput, found: SearchDecision, offer: StoredQuestion | None) -> Decision:
        """Runs the agent that search found, or the fallback agent, unless that would repeat an action."""
        language, found = found.language, self._catalogue.with_fallback(found, turn.among, self._fallback)
        if found.agent is None or found.routed_by is None or (language and not self._takes_any(turn, found.agent)):
            return NoMatch(language=language)
        chosen = self._run(turn, found.agent, found.routed_by)
        is_unasked = found.routed_by == "follow_up" and not chosen.listing.agent.follow_ups
        if is_unasked and (reply := await groups.reply_to_bystander(self._store, turn, found.agent)):
            return reply
        decision = await self._follow_ups.without_repeating(turn, chosen)
        is_same_subject = offer and offer.question.agent == found.agent and found.routed_by == "follow_up"
        if offer and is_same_subject and server_questions.offers_to_run_again(decision):
            both = server_questions.joined(server_questions.held_message(offer), turn.message)
            decision = await self._follow_ups.without_repeating(turn, replace(chosen, message=both))
        elif server_questions.offers_to_run_again(decision) or isinstance(decision, NoNews):
            return self._choices.between_last_and_best(turn, found) or decision
        return decision


def _leaving_open(decision: Decision, asked: StoredQuestion) -> Decision:
    """Adds a notice if the turn is another agent's than the one whose question was just asked."""
    if isinstance(decision, RunAgent | ServerReply) and asked.question.agent != decision.agent:
        earlier = excerpt(first_paragraph(asked.question.text))
        notice = tr("The question {question} is still open, but a plain reply no longer answers it.", question=earlier)
        return replace(decision, notices=(notice,))
    return decision
