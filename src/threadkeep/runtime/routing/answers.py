"""Routing a message that answers, or may answer, an open question."""

import re
from contextlib import suppress
from dataclasses import replace

from threadkeep.core.answers import (
    Unclear,
    is_cancel,
    is_puzzled,
    is_refusal,
    is_solved,
    is_stalling,
    read_answer,
    takes_back,
    without_null,
)
from threadkeep.core.errors import Conflict, ThreadkeepError, no_such
from threadkeep.core.i18n import tr, translatable
from threadkeep.core.locales import Locale
from threadkeep.core.quoting import excerpt, literal
from threadkeep.core.records import Part, User
from threadkeep.runtime.catalogue import Catalogue
from threadkeep.runtime.questions import ContinuationGone, ParsedAnswer, parse_with_guard, resumption_of
from threadkeep.runtime.routing import choices, server_questions
from threadkeep.runtime.routing.decision import Decision, FailedAnswer, RoutingInput, RunAgent, ServerReply
from threadkeep.runtime.routing.follow_ups import FollowUpRouter
from threadkeep.search import AgentTexts, Router
from threadkeep.search.phrasing import phrasing
from threadkeep.search.small_talk import PARTING, SmallTalk
from threadkeep.search.text import words
from threadkeep.store import Store
from threadkeep.store.questions import BY_SERVER, closed
from threadkeep.store.records import QuestionClosing, StoredQuestion

HOW_TO_CANCEL = translatable("To drop the question, write “cancel”.")

_GIVES_A_REASON = ("to", "for", "because", "so", "since", "as")
_CANCELS = re.compile(r"\b(?:canc|withdraw|stop|abort|drop|abbr|annul)", re.IGNORECASE)
"""To "Cancel your booking?", such a word may be a yes."""
_CLEAR_MATCH = 0.8
"""From this score on, a match is a request for its agent however it is put."""


def ask_again(turn: RoutingInput, stored: StoredQuestion, hint: str | None = None) -> ServerReply:
    hint = None if stored.question.connection else hint  # A sign-in is not answered in words.
    return ServerReply(stored.question.agent, "follow_up", turn.user, stored.question, hint)


class AnswerRouter:
    """Decides whether text answers a question, and what an answer sets going."""

    def __init__(
        self,
        store: Store,
        catalogue: Catalogue,
        search: Router,
        follow_ups: FollowUpRouter,
        chooser: choices.ChoiceRouter,
    ) -> None:
        self._store, self._catalogue, self._search, self._follow_ups = store, catalogue, search, follow_ups
        self._choices = chooser

    async def latest_question(self, turn: RoutingInput) -> StoredQuestion | None:
        """The question that plain text may answer: the latest turn put it to the author, both on arrival and now."""
        question_id, arrived, user = turn.run.question_at_arrival, turn.request.origin.arrived, turn.user
        if not question_id or (arrived and question_id > arrived):
            return None
        stored = await self._store.questions.get(question_id)
        if stored is None or not stored.question.is_for(user):
            return None
        listing = self._catalogue.listings.get(stored.question.agent)
        if listing and stored.question.asked_by == user.id and not listing.agent.admits(user):
            return None  # They have left its group. Or every message would be taken for an answer, and fail.
        if stored.status == "answered" and _fits_schema(stored, turn.request.words, user):
            raise closed("answered")  # A second "yes" must not start the agent all over again.
        return stored if stored.status == "open" and turn.conversation.asking == question_id else None

    async def question_behind(self, own: StoredQuestion) -> StoredQuestion | None:
        """The agent's open question that a question of the server's own is about, if there is one."""
        if own.continuation != server_questions.IS_IT_AN_ANSWER:
            return None
        first = await self._store.questions.get(resumption_of(own).arguments["question"])
        return first if first and first.status == "open" else None

    async def typed_for_server(self, turn: RoutingInput, own: StoredQuestion) -> Decision | None:
        """Plain text as the answer to a question of the server's own, or None if it is about something else."""
        if own.continuation == server_questions.IS_IT_AN_ANSWER and is_cancel(turn.request.words):
            return None  # It cancels the agent's question behind this one.
        given = _typed_for_server(own, turn.request.words)
        if given is not False:  # An offer that is waved away is left unanswered, so that thanks get their reply.
            with suppress(Unclear):
                return await self.answer(turn, own, given)
        if own.continuation == server_questions.IS_IT_AN_ANSWER and self._is_aside(turn.request.words):
            return ask_again(turn, own)
        if own.continuation in choices.QUESTIONS:
            hint = tr("Choose one for now.") if choices.picks_several(own, turn.request.words) else None
            if hint or choices.is_undecided(turn.request.words):
                again = replace(ask_again(turn, own, hint), in_history=False, keeps_last_agent=True)
                return replace(again, routed_by="search") if own.continuation == choices.DID_YOU_MEAN else again
        return None

    async def typed(self, turn: RoutingInput, stored: StoredQuestion) -> Decision:
        """Typed text as an answer, unless it cancels the question or may be meant for another agent.

        Raises `Unclear` when it does not fit the question.
        """
        question, text = stored.question, turn.request.words
        resumption_of(stored)
        schema = without_null(question.schema)
        if turn.is_data:
            return await self.answer(turn, stored, text)
        if stored.continuation.startswith(BY_SERVER):
            return await self.answer(turn, stored, _typed_for_server(stored, text))
        if schema.get("type") != "boolean" and is_cancel(text) and not _fits_schema(stored, text, turn.user):
            return await self._cancel(turn, stored)
        if _takes_any_text(schema) and not question.waits_for and not turn.message.attachments:
            other, parts = await self._other_request(turn, question.agent)
            if other or turn.interrupted or self._is_aside(text):
                ask = server_questions.is_it_an_answer(question, turn.message, other, parts)
                # A message that began a workflow run of its own stays with that run until it proves to be an answer.
                about = None if turn.request.reply_to else stored
                return ServerReply(question.agent, "follow_up", turn.user, ask, question=about, in_history=False)
        return await self.answer(turn, stored, text)

    async def unanswered(self, turn: RoutingInput, stored: StoredQuestion, hint: str | None) -> Decision:
        """For text that is neither an answer nor a new request. The question is put again, unless that takes it back.

        Left open after "never mind, it works now", it would take the next "ok" for a yes.
        """
        question, text = stored.question, turn.request.words
        may_mean_yes = question.schema.get("type") == "boolean" and _CANCELS.search(text)
        if (takes_back(text) or is_solved(text)) and not (may_mean_yes or question.waits_for or turn.interrupted):
            return await self._cancel(turn, stored)
        return ask_again(turn, stored, hint)

    async def _cancel(self, turn: RoutingInput, stored: StoredQuestion) -> ServerReply:
        question = stored.question
        says, closes = await server_questions.cancellation(
            self._store, question.id, "recipient" if question.waits_for else "requester"
        )
        requester = await self._requester(turn, stored)
        return ServerReply(
            question.agent, "answer", requester, says, question=stored, answered=question.id, closes=closes
        )

    async def answer(self, turn: RoutingInput, stored: StoredQuestion, given: object) -> Decision:
        """Takes `given` as the answer. Raises `Unclear` when it does not fit the question."""
        question = stored.question
        try:
            answer = await parse_with_guard(self._catalogue, stored, given, turn.user)
        except ContinuationGone as error:
            return FailedAnswer(error, question.agent, answered=question.id)
        if turn.waited and stored.attempted >= turn.run.created:
            message = tr(
                "Another answer was being tried when this one came, and it failed. Answer again to try once more."
            )
            raise Conflict(message, code="answer_overlapped")
        requester = await self._requester(turn, stored)
        listing = self._catalogue.get(question.agent, requester)
        closes: tuple[QuestionClosing, ...] = ((question.id, "answered"),)
        if not stored.continuation.startswith(BY_SERVER):
            return RunAgent(
                listing, "answer", requester, turn.message, answer, question=stored, answered=question.id, closes=closes
            )
        try:
            decision = await self._after_server_question(turn, stored, answer, requester)
        except ThreadkeepError as error:
            return FailedAnswer(error, answered=question.id)
        return replace(decision, answered=decision.answered or question.id, closes=decision.closes + closes)

    async def _after_server_question(
        self, turn: RoutingInput, own: StoredQuestion, answer: ParsedAnswer, requester: User
    ) -> Decision:
        """Acts on the answer to a question of the server's own."""
        if own.continuation in choices.QUESTIONS:
            return await self._choices.after_answer(turn, own, answer, requester)
        agent, turn = own.question.agent, replace(turn, message=server_questions.held_message(own))
        if own.continuation == server_questions.IS_IT_AN_ANSWER:
            return await self._place_held_text(turn, own, is_answer=answer.value == own.question.schema["enum"][0])
        if not answer.value:
            return ServerReply(
                agent, "answer", requester, tr("All right, I did nothing more."), question=own, keeps_last_agent=True
            )
        if own.continuation == server_questions.WITHDRAW:
            says, closes = await server_questions.cancellation(self._store, answer.arguments["question"])
            return ServerReply(agent, "answer", requester, says, question=own, closes=closes)
        if own.continuation == server_questions.CANCEL_PENDING:
            timer = await self._store.timers.get(answer.arguments["pending"])
            if timer is None or timer.cause:
                return ServerReply(agent, "answer", requester, tr("That is no longer pending."), question=own)
            says = tr("{what} is cancelled.", what=literal(excerpt(timer.label)))
            return ServerReply(agent, "answer", requester, says, question=own, cancels=timer)
        return RunAgent(answer.listing, "answer", requester, turn.message, question=own)

    async def _place_held_text(self, turn: RoutingInput, own: StoredQuestion, *, is_answer: bool) -> Decision:
        """The user has said whether their text answers the agent's question, or is a request for another agent."""
        state, hint = resumption_of(own).arguments, None
        if not is_answer and (parts := state.get("parts")):
            decision = await self._choices.first_part(turn, [Part(**each) for each in parts], state["agent"])
            return replace(decision, question=own)
        if not is_answer and state["agent"]:
            chosen = RunAgent(self._catalogue.get(state["agent"], turn.user), "search", turn.user, turn.message)
            return replace(await self._follow_ups.without_repeating(turn, chosen), question=own)
        if (first := await self._store.questions.get(state["question"])) is None:
            raise no_such("question")
        resumption_of(first)
        if is_answer:
            try:
                return await self.answer(turn, first, turn.message.own_words)
            except Unclear as unclear:
                hint = unclear.message
        elif takes_back(turn.message.own_words) or is_solved(turn.message.own_words):
            hint = tr(HOW_TO_CANCEL)
        return ServerReply(first.question.agent, "follow_up", turn.user, first.question, hint, question=first)

    async def _requester(self, turn: RoutingInput, stored: StoredQuestion) -> User:
        """The user whose request led to the question, as they are now."""
        requester = resumption_of(stored).requester
        if requester.id == turn.user.id:
            return Locale.of(requester).under(turn.user)
        await self._store.users.refuse_removed(requester.id)
        return await self._store.users.latest(requester, since=stored.question.id)

    def _is_aside(self, text: str) -> bool:
        """Whether the text, which would fit a question for free text, is more likely no answer at all."""
        talk = self._catalogue.small_talk(text)
        is_parting = talk & PARTING and (is_refusal(text) or not talk & (SmallTalk.YES_OR_NO | SmallTalk.REPORT))
        return bool(is_parting) or is_stalling(text) or is_puzzled(text) or takes_back(text) or is_solved(text)

    async def _other_request(self, turn: RoutingInput, asking: str) -> tuple[str | None, list[Part]]:
        """The agent that the text is clearly a request for, if that is not the one that asks, and the text's parts."""
        among, text = turn.among, turn.request.words
        said = words(text[:200])
        if not (among - {asking}) or len(said) < 2 or said[0] in _GIVES_A_REASON:
            return None, []
        found = await self._search.route(
            text,
            among=among | {asking},
            last_agent=asking,
            user=turn.user.id,
            groups=turn.document_groups,
            split=self._choices.splits(turn),
        )
        if found.routed_by != "search" or found.agent is None or found.agent == asking:
            return None, []
        other = self._catalogue.listings[found.agent].agent
        is_put_so = phrasing(text, AgentTexts(other.name, other.description, other.examples)) in ("request", "question")
        if is_put_so or found.matches[0].score >= _CLEAR_MATCH:
            return other.name, self._choices.with_fallback(turn, found.parts)
        return None, []


def _typed_for_server(own: StoredQuestion, text: str) -> str | bool:
    if own.continuation in choices.QUESTIONS:
        return choices.typed_answer(own, text)
    return server_questions.typed_answer(own, text)


def _takes_any_text(schema: dict[str, object]) -> bool:
    return schema.get("type") == "string" and not schema.keys() & {"enum", "format", "pattern"}


def _fits_schema(stored: StoredQuestion, text: str, user: User) -> bool:
    """Whether the text is one value of the kind that the question asks for. Free text does not count."""
    question = stored.question
    try:
        value = read_answer(question.schema, text, question=question.text, user=user)
    except Unclear:
        return False
    return not isinstance(value, list) and (value != text or "enum" in question.schema or "format" in question.schema)
