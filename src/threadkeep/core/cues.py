"""`Cues`: what search is told of a conversation, besides the agent that answered last."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

MOST_EARLIER_AGENTS = 3

Asked = Literal["question", "detail"]
"""How an answer ends: in a question for a detail, such as "Where is it?", or in any other question."""

_ENDS_IN_QUESTION = re.compile(r"(?<![^.!?\n])([^.!?\n]*)[?？؟][^?？؟\n]{0,80}\s*$")
_FOR_A_DETAIL = re.compile(
    r"\b(?:what|which|when|where|who|whom|how (?:many|much|long)|wann|wo|woher|wohin|wofür|welche\w?"
    r"|wie (?:viele?|lange)|quand|où|quel(?:le)?s?|combien|cuándo|a?dónde|cuál(?:es)?|cuánt[oa]s?|qué)\b",
    re.IGNORECASE,
)
_INVITES_A_REQUEST = re.compile(
    r"\b(?:else|next|help|assist|for you|to (?:do|know|ask)|you need(?: today)?$|on your mind"
    r"|helfen|sonst|tun|aider|autre|faire|ayudar\w*|más|hacer)\b",
    re.IGNORECASE,
)


class Cues(NamedTuple):
    """People go back to a subject more often than they take up any one new subject, and they answer what is asked."""

    earlier_agents: tuple[str, ...] = ()
    """Those that answered before the last one, the latest first."""
    asked: Asked | None = None
    """What the last answer asked at its end."""


NO_CUES = Cues()


def earlier_agents_after(agent: str | None, last_agent: str | None, earlier: Iterable[str]) -> tuple[str, ...]:
    """The `Cues.earlier_agents` once `agent` has answered."""
    return tuple(each for each in (last_agent, *earlier) if each and each != agent)[:MOST_EARLIER_AGENTS]


def asked_in(answer: str) -> Asked | None:
    """A few words may follow the question, as in "Shall I book it? Let me know.\""""
    if not (found := _ENDS_IN_QUESTION.search(answer[-200:])):
        return None
    return "detail" if _FOR_A_DETAIL.search(found[1]) and not _INVITES_A_REQUEST.search(found[1]) else "question"
