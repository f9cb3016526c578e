"""The records that search takes and returns, and the rule that turns probabilities into a decision."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from threadkeep.core.cues import Cues
from threadkeep.core.records import Match, Part
from threadkeep.core.text import storable
from threadkeep.search import confidence
from threadkeep.search.clauses import is_bare_phrase
from threadkeep.search.confidence import Evidence, Model, Ranking
from threadkeep.search.small_talk import small_talk
from threadkeep.search.text import MAX_CHARACTERS, sentences, words


@dataclass(frozen=True, slots=True)
class AgentTexts:
    """An agent as search sees it."""

    name: str
    description: str
    examples: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    """The collections through which it is also found."""


@dataclass(frozen=True, slots=True)
class Decision:
    """The agent that search picked for a message. When nothing matched, `matches` holds the nearest agents."""

    agent: str | None
    routed_by: Literal["search", "follow_up", "fallback"] | None
    matches: list[Match] = field(default_factory=list)
    tied: bool = False
    """Search is unsure which of the matches is meant. There are then at least two."""
    parts: list[Part] = field(default_factory=list)
    """The message's separate requests, if they were looked for and there are several."""
    confidence: float | None = None
    """The probability that the first match is right. None with no match, and for one found through documents."""
    language: str = ""
    """The code of the message's language, if search cannot read that language. Nothing then matches."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """An agent that was weighed for a message. It is a real match only if `closeness` reaches `needed`."""

    agent: str
    description: str
    score: float
    closeness: float
    """The probability that a message that comes this close to it is in scope."""
    needed: float
    examples: tuple[str, ...] = ()
    """Its texts that are most like the message."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """A decision, with its reason in words and the candidates that were weighed."""

    decision: Decision
    reason: str
    candidates: list[Candidate]


@dataclass(frozen=True, slots=True)
class Overlap:
    """Texts of `agent` that are more like `other` than like the rest of its own."""

    agent: str
    other: str
    texts: tuple[str, ...]

    def __str__(self) -> str:
        quoted = ", ".join(f'"{text[:80]}"' for text in self.texts[:3])
        return (
            f"{self.other} may take requests meant for {self.agent}, such as {quoted}. Add examples like these to "
            f"{self.agent}, with the words that tell the two apart. If no words do, merge the two agents."
        )


Rank = Callable[[str], Awaitable[Ranking]]

PASTE_LENGTH = 300
RUNNER_UP = 0.5
"""An agent is a match beside the chosen one only with at least this part of its score."""


async def decide(
    message: str, rank: Rank, *, last_agent: str | None, cues: Cues, strictness: float, limit: int
) -> Explanation:
    rankings = [await rank(text) for text in readings(message, last_agent)]
    if rankings and rankings[0].candidates:
        return judge(rankings, confidence.shipped(rankings[0].encoder), last_agent, cues, strictness, limit)
    reason = "There is no agent to search." if rankings else "The message has no words."
    return Explanation(Decision(last_agent, "follow_up" if last_agent else None), reason, [])


def readings(message: str, last_agent: str | None) -> list[str]:
    """The whole message, and those of its sentences that may be a request by themselves.

    People close one subject before they open the next ("No room, thanks. Find me a taxi."), and they put a request
    before or after what they paste.
    """
    message = message.strip()
    head, tail = storable(message[:MAX_CHARACTERS]), storable(message[-MAX_CHARACTERS:])
    is_paste = len(message) > MAX_CHARACTERS or (len(message) > PASTE_LENGTH and "\n" in message)
    parts = [*sentences(head)[:is_paste], *(sentences(tail)[-1:] if is_paste or last_agent else ())]
    texts = dict.fromkeys([head, *(part for part in parts if not small_talk(part))])
    return [text for text in texts if words(text)]


def judge(
    rankings: Sequence[Ranking], model: Model, last_agent: str | None, cues: Cues, strictness: float, limit: int
) -> Explanation:
    """Decides from the rankings of a message's `readings`."""
    read = [_Reading(ranking, model, strictness) for ranking in rankings]
    matching = [each for each in read if each.is_match(each.best)]
    if not matching:
        return read[0].no_match(last_agent, limit, f"The nearest agent, {read[0].best.agent}, is not close enough.")
    if not last_agent:
        reading = max(matching, key=lambda each: each.best.score)
        return reading.match(reading.best, limit, f"{reading.best.agent} is the best match.")

    if cues.asked == "detail" and is_bare_phrase(rankings[0].text):
        return read[0].no_match(last_agent, limit, f"The message reads as the detail that {last_agent} has asked for.")

    def switch(each: _Reading) -> float:
        return model.switch(
            confidence.switch_features(each.ranking, each.best, each.wording, last_agent, cues, rankings)
        )

    leaving = max((each for each in matching if each.best.agent != last_agent), key=switch, default=None)
    if leaving and switch(leaving) > 0.5:
        reason = f"The message is a request for {leaving.best.agent}."
        return leaving.match(leaving.best, limit, reason, leaving=last_agent)
    for each in matching:
        last = each.ranking.of(last_agent)
        if (
            last
            and each.is_match(last)
            and model.again(confidence.again_features(each.ranking, last, each.wording)) > 0.5
        ):
            reason = f"The message is a request for {last_agent}."
            if last is not each.best:
                reason = f"{each.best.agent} is not far enough ahead of {last_agent} to take over."
            return each.match(last, limit, reason, may_ask=False)
    return read[0].no_match(last_agent, limit, "The message reads as a follow-up.")


class _Reading:
    """One ranking, with the probability for each of its agents that the text is in scope."""

    def __init__(self, ranking: Ranking, model: Model, strictness: float) -> None:
        self.ranking, self.best, self._model = ranking, ranking.candidates[0], model
        self.wording = confidence.wording_features(ranking.text)
        self._needed = model.needed(strictness)
        self._in_scope = {
            each.agent: model.in_scope(confidence.scope_features(ranking, each, self.wording))
            for each in ranking.candidates
        }

    def is_match(self, agent: Evidence) -> bool:
        return self._in_scope[agent.agent] >= self._needed

    def no_match(self, last_agent: str | None, limit: int, reason: str) -> Explanation:
        nearest = _matches(self.ranking.candidates[:limit])
        return self._explained(Decision(last_agent, "follow_up" if last_agent else None, nearest), reason)

    def match(
        self, chosen: Evidence, limit: int, reason: str, *, may_ask: bool = True, leaving: str | None = None
    ) -> Explanation:
        """`leaving` is the agent that the message was found not to be for, so it is no rival."""
        candidates = self.ranking.candidates
        rivals = [each for each in candidates if each is not chosen and each.agent != leaving]
        right = self._model.right(confidence.right_features(chosen, rivals))
        near = [each for each in candidates[candidates.index(chosen) + 1 :] if each.score >= RUNNER_UP * chosen.score]
        offered = [each for each in near if each.agent != leaving]
        if tied := may_ask and limit > 1 and bool(offered) and right < self._model.ask_below:
            reason += f" It may also be for {offered[0].agent}."
        others = offered if tied else [each for each in near if self.is_match(each)]
        sure = self._in_scope[chosen.agent] * right
        decision = Decision(chosen.agent, "search", _matches([chosen, *others][:limit]), tied, confidence=sure)
        return self._explained(decision, reason)

    def _explained(self, decision: Decision, reason: str) -> Explanation:
        candidates = [
            Candidate(each.agent, each.description, each.score, self._in_scope[each.agent], self._needed, each.texts)
            for each in self.ranking.candidates
        ]
        return Explanation(decision, reason, candidates)


def _matches(candidates: list[Evidence]) -> list[Match]:
    return [
        Match(agent=each.agent, description=each.description, score=display_score(each.score)) for each in candidates
    ]


def display_score(score: float) -> float:
    """A score scaled to between 0 and 1, in the same order."""
    return round(math.tanh(1.5 * max(score, 0)), 3)
