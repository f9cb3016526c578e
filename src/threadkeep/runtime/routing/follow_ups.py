"""Routing a message that is no new request: small talk, and follow-ups to an agent that has acted.

An agent has acted when its last turn did something outside the conversation. Running it again might do that twice.
"""

from dataclasses import dataclass, replace
from functools import partial

from threadkeep.core.answers import is_cancel, is_refusal, takes_back
from threadkeep.core.i18n import listed, tr, translatable, trn
from threadkeep.core.quoting import excerpt, literal
from threadkeep.core.records import Question
from threadkeep.core.settings import SearchSettings
from threadkeep.runtime.actions import describe_for_user, request_signature
from threadkeep.runtime.catalogue import Catalogue, Models
from threadkeep.runtime.routing import server_questions
from threadkeep.runtime.routing.decision import Decision, NoMatch, RoutingInput, RunAgent, ServerReply
from threadkeep.search import AgentTexts
from threadkeep.search.phrasing import asks_for_news, forbids, phrasing, turns_down
from threadkeep.search.small_talk import PARTING, SmallTalk
from threadkeep.store import Store
from threadkeep.store.records import Action, ConversationRow

_WRITE_IT_OUT = translatable("To make another request, write it out in full.")
_NOTHING_TO_CANCEL = translatable(
    "I have done nothing more. Nothing is waiting that I could cancel, and what was done stays done."
)


@dataclass(frozen=True, slots=True)
class NoNews(ServerReply):
    """The reply to someone who asks how a request stands, when the server knows only that it was acted on."""


class FollowUpRouter:
    """Replies to small talk, and keeps a follow-up from repeating an agent's action."""

    def __init__(self, store: Store, catalogue: Catalogue, models: Models, settings: SearchSettings) -> None:
        self._store, self._catalogue, self._models, self._settings = store, catalogue, models, settings

    async def courtesy(self, turn: RoutingInput, talk: SmallTalk, last: str | None) -> Decision | None:
        """The reply to small talk that needs no agent, or None when it may mean something to one."""
        agent = last or turn.request.agent or self._settings.fallback
        if agent is None or agent not in turn.among:
            return NoMatch() if talk & PARTING else None
        if self._catalogue.get(agent, turn.user).agent.follow_ups or not (last or talk & PARTING):
            return None
        has_acted = turn.conversation.has_acted(agent) or bool(_by_own_code(await self._failed_actions(turn), agent))
        is_done = has_acted and (is_refusal(turn.request.words) or SmallTalk.REPORT in talk)
        if turn.conversation.cues.asked and talk & ~PARTING and not is_done:  # It answers the agent's question.
            return None
        if (text := _courtesy_text(talk, turn.conversation, has_acted=has_acted)) is None:
            return None
        return ServerReply(agent, "courtesy", turn.user, text, in_history=False, is_aside=True)

    async def cancelling_earlier(self, turn: RoutingInput, last: str | None) -> Decision | None:
        """For a bare "cancel" that the last agent has no use for: an offer to withdraw a request that still waits."""
        if turn.is_data or not is_cancel(turn.request.words):
            return None
        if last and (turn.conversation.has_acted(last) or self._catalogue.listings[last].agent.follow_ups):
            return None
        if not (waiting := [each for each in await self._waiting(turn) if each.agent in turn.among]):
            return None
        ask = server_questions.withdraw(_status(waiting, await self._failed_actions(turn)), waiting[-1], turn.message)
        return ServerReply(waiting[-1].agent, "follow_up", turn.user, ask)

    async def news_of_waiting(self, turn: RoutingInput, last: str | None) -> Decision | None:
        """For a bare "any news?" while the last agent's request waits for somebody. Search may match another agent."""
        if turn.is_data or turn.message.attachments or not (last and turn.conversation.has_acted(last)):
            return None
        if self._catalogue.listings[last].agent.follow_ups or not asks_for_news(turn.request.words):
            return None
        if not (waiting := [each for each in await self._waiting(turn) if each.agent == last]):
            return None
        says = f"{_status(waiting, await self._failed_actions(turn))} {tr(_WRITE_IT_OUT)}"
        return ServerReply(last, "follow_up", turn.user, says)

    async def without_repeating(self, turn: RoutingInput, chosen: RunAgent) -> Decision:
        """`chosen` itself, unless its agent might repeat an action unasked or is told not to act: then a safe reply."""
        agent, message, origin = chosen.listing.agent, chosen.message, turn.request.origin
        done = await self._failed_actions(turn)
        failed = _by_own_code(done, agent.name)
        if agent.follow_ups:
            return chosen
        texts = AgentTexts(agent.name, agent.description, agent.examples)
        reply = partial(ServerReply, agent.name, chosen.routed_by, turn.user)
        if not (failed or turn.conversation.has_acted(agent.name)):
            is_searched = chosen.routed_by == "search" and not origin.scripted
            return _unless_unwanted(turn, chosen, texts) if is_searched else chosen
        same = request_signature(agent.name, message.text, message.attachments)
        if any(each.signature == same for each in failed):
            return chosen  # A retry, which gets the same effect key.
        kind = phrasing(message.own_words, texts)
        # Where nothing matched, "I need it today" or "send me a copy" is about what was done.
        is_match = chosen.routed_by != "follow_up" or not self._settings.follow_ups
        is_trusted = origin.relayed or (origin.scripted and chosen.routed_by == "search")
        if is_match and (kind == "request" or (is_trusted and kind != "question")):
            return chosen

        # The message is no clear new request, so the agent does not run. What is left is to pick the reply.
        all_waiting = await self._waiting(turn)
        waiting = [each for each in all_waiting if each.agent == agent.name]
        if (cancels := is_cancel(message.own_words)) and len(waiting) == 1:
            says, closes = await server_questions.cancellation(self._store, waiting[0].id)
            return reply(says, closes=closes)
        all_pending = await self._store.timers.pending(turn.run.conversation_id)
        pending = [each for each in all_pending if (each.agent, each.requester) == (agent.name, turn.user.id)]
        if cancels or kind == "undo" or (kind == "unclear" and takes_back(message.own_words)):
            if pending and not waiting:
                return reply(server_questions.cancel_pending(max(pending, key=lambda each: each.id), message))
            if not all_waiting:
                return reply(tr(_NOTHING_TO_CANCEL))
            return reply(server_questions.withdraw(_status(all_waiting, done), (waiting or all_waiting)[-1], message))
        if waiting and (kind == "question" or not is_match):
            return reply(f"{_status(waiting, done)} {tr(_WRITE_IT_OUT)}")
        awaited = [literal(excerpt(each.label)) for each in pending if each.kind == "callback"]
        if awaited and (kind == "question" or not is_match):
            return reply(tr("I am still waiting for {what}.", what=listed(awaited)) + f" {tr(_WRITE_IT_OUT)}")
        if kind == "question" and not failed and self._can_explain(turn, chosen):
            return replace(chosen, explains=True)
        lead = tr("I may have acted on your earlier request.") if failed else tr("I have acted on the earlier request.")
        lead = _status(waiting, done) if waiting else lead
        if not failed and asks_for_news(message.own_words):
            says = " ".join([lead, tr("I have no news of it."), tr(_WRITE_IT_OUT)])
            return NoNews(agent.name, chosen.routed_by, turn.user, says)
        return reply(server_questions.run_again(lead, agent.description, message))

    async def _waiting(self, turn: RoutingInput) -> list[Question]:
        """The questions that the author's requests have put to somebody else, and that are still open."""
        open_questions = await self._store.questions.open_in(turn.run.conversation_id)
        return [each for each in open_questions if each.asked_by == turn.user.id and each.waits_for]

    async def _failed_actions(self, turn: RoutingInput) -> list[Action]:
        """What the author's failed turns did outside the conversation."""
        if not turn.conversation.has_actions:
            return []
        return await self._store.actions.of_author(turn.run.conversation_id, turn.user.id)

    def _can_explain(self, turn: RoutingInput, chosen: RunAgent) -> bool:
        """A CLI harness has tools of its own, and a history that is not kept has nothing to answer from."""
        name = chosen.listing.agent.model or turn.conversation.model or ""
        model = self._models.by_name.get(name, self._models.default)
        return model is not None and not model.is_harness and chosen.listing.history.scope != "local"


def _unless_unwanted(turn: RoutingInput, chosen: RunAgent, texts: AgentTexts) -> Decision:
    """For an agent that has not acted: search found its subject, but the message may say that it must not act."""
    listing, said, conversation = chosen.listing, chosen.message.own_words, turn.conversation
    # As the last agent it would get the next follow-up, and act on a "why not?".
    reply = partial(ServerReply, chosen.agent, chosen.routed_by, turn.user, keeps_last_agent=True)
    lead = translatable("That sounds as if you do not want it done, so I have done nothing.")
    if forbids(said, texts):
        return reply(server_questions.run_again(tr(lead), texts.description, chosen.message, again=False))
    # A model that picks among tools can tell, and in the middle of a talk "I don't want that one" is part of it.
    is_talking = chosen.agent == conversation.last_agent and conversation.last_answer != "plain"
    if not (listing.tools or listing.mcp_tools or is_talking) and turns_down(said, texts):
        # An offer to act would get a yes from those who take it for "Cancel your taxi?".
        return reply(" ".join([tr(lead), tr("Nor have I cancelled anything."), tr(_WRITE_IT_OUT)]))
    return chosen


def _by_own_code(done: list[Action], agent: str) -> list[Action]:
    """The actions that the agent's own code took, and not a tool, since its last turn that committed."""
    return [each for each in done if each.agent == agent and each.tool is None and not each.told]


def _courtesy_text(talk: SmallTalk, conversation: ConversationRow, *, has_acted: bool) -> str | None:
    if talk != SmallTalk.OKAY and not (has_acted or talk & PARTING):
        return None
    if SmallTalk.GOODBYE in talk:
        return tr("Goodbye.")
    if SmallTalk.THANKS in talk:
        return tr("You're welcome.")
    return tr("All right.") if conversation.last_answer == "plain" or has_acted else None


def _status(waiting: list[Question], done: list[Action]) -> str:
    """Whom requests wait for, and what was done for an answer to one before its turn failed."""
    whom, ids = listed(dict.fromkeys(each.recipient for each in waiting)), {each.id for each in waiting}
    if aftermath := describe_for_user([each for each in done if ids.intersection(each.questions)]):
        again = trn(
            "Your request is waiting for {whom} to answer again, because the first answer failed part-way.",
            "Your {count} requests are waiting for {whom} to answer again, because the first answer failed part-way.",
            len(waiting),
            whom=whom,
        )
        return f"{again} {aftermath}"
    return trn(
        "Your request is still waiting for {whom}.",
        "Your {count} requests are still waiting for {whom}.",
        len(waiting),
        whom=whom,
    )
