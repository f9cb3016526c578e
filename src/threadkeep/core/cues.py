"""`Cues`: what search is told of a conversation, besides the agent that answered last."""

import re
from collections.abc import Iterable
from typing import NamedTuple

MOST_EARLIER_AGENTS = 3

_ENDS_IN_QUESTION = re.compile(r"[?？؟][^?？؟\n]{0,80}\s*$")


class Cues(NamedTuple):
    """People go back to a subject more often than they take up any one new subject, and they answer what is asked."""

    earlier_agents: tuple[str, ...] = ()
    """Those that answered before the last one, the latest first."""
    was_asked: bool = False
    """The last answer ended in a question."""


NO_CUES = Cues()


def earlier_agents_after(agent: str | None, last_agent: str | None, earlier: Iterable[str]) -> tuple[str, ...]:
    """The `Cues.earlier_agents` once `agent` has answered."""
    return tuple(each for each in (last_agent, *earlier) if each and each != agent)[:MOST_EARLIER_AGENTS]


def ends_in_question(answer: str) -> bool:
    """Also when a few words follow, as in "Shall I book it? Let me know.\""""
    return bool(_ENDS_IN_QUESTION.search(answer[-200:]))
