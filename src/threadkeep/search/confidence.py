"""How sure search is: four logistic regressions over what the index measured for a message.

`python -m benchmarks.routing.fit` fits them and writes `confidence.json`. The functions here name their features.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from operator import mul
from typing import NamedTuple

from threadkeep.core.cues import Cues
from threadkeep.search.text import words

Features = Mapping[str, float]

FILE = "confidence.json"
STRICTNESS_POWER = 8
"""The odds that a match needs grow with this power of `strictness`, so that a step of 0.1 about doubles them."""
SMALL_SCORE = 0.1

_FIRST_SCRIPT_WITHOUT_SPACES = "\u0e00"
_WORDING = {
    "refers_back": re.compile(r"\b(?:it|that|they|them|their|those|ones?|else|other|another|instead)\b"),
    "asks": re.compile(
        r"\b(?:i (?:also |now )?(?:need|want|(?:would|d) like)|find|search|look(?:ing)? for|(?:help|show|get) me)\b"
    ),
    "moves_on": re.compile(r"\b(?:also|now|too|as well)\b"),
    "fragment": re.compile(r"^(?:and |what about |how about )?(?:in|on|at|to|for|from|with|by)\b"),
}


class Evidence(NamedTuple):
    """What speaks for one agent. Likenesses are cosines between meanings."""

    agent: str
    description: str
    texts: tuple[str, ...]
    """Its texts that are most like the message, if they were asked for."""
    score: float
    """What agents are ranked by."""
    likeness: float
    """Of the message to the centre of the agent's texts."""
    examples: float
    """How many it has."""
    familiarity: float
    """The mean likeness of its examples to the rest of its texts: what a request for it can be expected to reach."""


class Crowd(NamedTuple):
    """What is known of all the agents that are searched."""

    agents: int
    chance: float
    """The likeness to the nearest agent that few off-topic requests exceed."""


@dataclass(frozen=True, slots=True)
class Ranking:
    """The nearest agents for one text."""

    text: str
    candidates: list[Evidence]
    """Best first."""
    crowd: Crowd
    encoder: str
    """The kind of encoder, which names the model to use: "english" or "multilingual"."""
    follow_up: float = 0
    """How much of the text the stock follow-ups account for: about 0 to 1."""
    off_topic: float = 0
    """The same for the stock requests that no agent serves."""
    foreign: float = 0
    """How much of the text is in scripts that the encoder does not know."""

    def of(self, agent: str) -> Evidence | None:
        return next((each for each in self.candidates if each.agent == agent), None)

    def score_of(self, agent: str) -> float:
        """An agent that is no candidate counts as the last of them."""
        return (self.of(agent) or self.candidates[-1]).score


class Regression(dict[str, float]):
    """The weight of each feature, and a `bias`."""

    def __call__(self, features: Features) -> float:
        logit = self["bias"] + sum(map(mul, map(self.__getitem__, features), features.values()))
        return (1 + math.tanh(logit / 2)) / 2


@dataclass(frozen=True, slots=True)
class Model:
    """The probabilities that search decides by, and the levels at which it refuses and asks."""

    in_scope: Regression
    """That a message is a request that the agents serve, and not off topic."""
    right: Regression
    """That the best agent is the right one for such a request."""
    switch: Regression
    """That a message in a conversation is for another agent, and not for the one that answered last."""
    again: Regression
    """That a message for the agent that answered last is a new request, and not a follow-up."""
    refuse_below: float
    """A level of `in_scope`."""
    ask_below: float
    """A level of `right`."""

    def needed(self, strictness: float) -> float:
        """The probability of being in scope that a match needs."""
        odds = self.refuse_below / (1 - self.refuse_below) * strictness**STRICTNESS_POWER
        return odds / (1 + odds)


@cache
def shipped(encoder: str) -> Model:
    entry = json.loads(files(__package__).joinpath(FILE).read_text(encoding="utf-8"))[encoder]
    regressions = {name: Regression(weights) for name, weights in entry["weights"].items()}
    return Model(**regressions, refuse_below=entry["refuse_below"], ask_below=entry["ask_below"])


def scope_features(ranking: Ranking, agent: Evidence, wording: Features) -> Features:
    features = _match_features(ranking, agent)
    return features | {
        "likeness": agent.likeness,
        "chance": ranking.crowd.chance,
        "shortness": wording["shortness"],
        "foreign_follow_up": ranking.foreign * ranking.follow_up,
        # Among more agents, it is likelier that one shares some words by chance.
        "foreign_log_agents": ranking.foreign * features["log_agents"],
    }


def right_features(best: Evidence, rivals: Sequence[Evidence]) -> Features:
    """`rivals` are best first. The lead over all of them is a soft minimum: several close ones make it smaller."""
    leads = [best.score - rival.score for rival in rivals] or [1]
    return {
        "lead_over_all": min(1, -SMALL_SCORE * math.log(sum(math.exp(-lead / SMALL_SCORE) for lead in leads))),
        "relative_lead": min(1, leads[0] / max(best.score, SMALL_SCORE)),
    }


def switch_features(
    ranking: Ranking, agent: Evidence, wording: Features, last_agent: str, cues: Cues, readings: Sequence[Ranking]
) -> Features:
    """`ranking` is one of the `readings` of a message: first the whole, then sentences of it."""
    earlier = cues.earlier_agents
    return again_features(ranking, agent, wording) | {
        "last_score": ranking.score_of(last_agent),
        "last_score_in_any_reading": max(each.score_of(last_agent) for each in readings),
        "is_sentence": ranking is not readings[0],
        # To be one of the earlier agents says more, the more others there are.
        "goes_back": math.log(ranking.crowd.agents / len(earlier)) if agent.agent in earlier else 0,
        "after_a_question": cues.asked == "question",
        "after_a_question_for_a_detail": cues.asked == "detail",
    }


def again_features(ranking: Ranking, agent: Evidence, wording: Features) -> dict[str, float]:
    return {**_match_features(ranking, agent), **wording}


def wording_features(text: str) -> Features:
    """Its length, and a few English turns of phrase. In another language they are absent, and count for nothing."""
    found = words(text)
    length = sum(1 if word[0] < _FIRST_SCRIPT_WITHOUT_SPACES else (len(word) + 1) // 2 for word in found)
    said = " ".join(found)
    return {"shortness": 1 / max(1, length)} | {name: bool(cue.search(said)) for name, cue in _WORDING.items()}


def _match_features(ranking: Ranking, agent: Evidence) -> dict[str, float]:
    few = 2 / (agent.examples + 2)
    return {
        "score": agent.score,
        "few_examples": few,
        "familiarity": (1 - few) * agent.familiarity,
        "log_agents": math.log(ranking.crowd.agents + 3),
        "few_agents": 4 / (ranking.crowd.agents + 4),
        "follow_up": ranking.follow_up,
        "off_topic": ranking.off_topic * (1 - ranking.foreign),
        "foreign": ranking.foreign,
    }
