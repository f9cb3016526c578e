"""Scores agents for a text, and finds agents whose texts overlap.

The agents whose texts are nearest on average make a shortlist. Kernel ridge regression over their texts, and over
the nearest stock texts (follow-ups and other requests), then shares the text out among them. Nothing is learned
from the catalogue as a whole, so a search among some agents gives what it would if the others did not exist.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files
from itertools import accumulate
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from threadkeep.core.errors import Unavailable
from threadkeep.core.text import storable
from threadkeep.search.confidence import Crowd, Evidence, Ranking
from threadkeep.search.encoder import (
    VERSION,
    Encoded,
    Encoder,
    Features,
    Floats,
    Packed,
    Vectors,
    meanings,
    pack,
    unit,
    vectors_of,
)
from threadkeep.search.ridge import Places, Ridge
from threadkeep.search.rule import AgentTexts, Overlap
from threadkeep.search.text import name_as_words, sentences
from threadkeep.search.typos import Typos, Vocabulary, corrected
from threadkeep.search.vector_cache import VectorCache

SHORTLIST = 10
TEXTS_PER_AGENT = 24
STOCK_TEXTS = 32
NAME_WEIGHT = 0.5
# A stock text that is this like one of an agent's is left out, so that it does not compete with the agent.
SAME_AS_FOLLOW_UP = 0.8
SAME_AS_OFF_TOPIC = 0.55

# How like another agent's nearest text a text must be, to count as an overlap.
ALIKE = 0.5
VERY_ALIKE = 0.75
THE_SAME = 0.92


@dataclass(frozen=True, slots=True)
class _Scope:
    """The agents that one search may pick, and what is known of them together."""

    agents: Places
    crowd: Crowd


@dataclass(frozen=True, slots=True)
class Query:
    """A text that is ready to be ranked among some agents."""

    text: str
    meaning: Floats
    foreign: float
    """How much of it is in scripts that the encoder does not know."""
    scope: _Scope
    encoded: Encoded
    """The pass of the encoder that it was read from."""
    typos: Typos
    """They were corrected for that pass."""


class Index:
    """The vectors of all agents' texts and of the built-in stock texts, in memory."""

    def __init__(self, entries: Sequence[AgentTexts], encoder: Encoder, folder: Path, closed: threading.Event) -> None:
        # On matrices this small, more threads double the processor time of a query and make it slower.
        threadpool_limits(1, user_api="blas")
        self._entries = sorted(entries, key=lambda entry: entry.name)
        self._texts = [_texts(entry) for entry in self._entries]
        follow_ups, everyday, off_topic = map(_stock, ("follow_ups.txt", "everyday.txt", "off_topic.txt"))
        stock = [*follow_ups, *everyday, *off_topic]

        cache = VectorCache(folder / f"vectors-{encoder.fingerprint}-{VERSION}.sqlite")
        unrelated = cache.fetch("raw", off_topic, lambda text: encoder.encode_example(text).tobytes())
        self.features = Features(encoder, np.frombuffer(unrelated, np.float32).reshape(len(off_topic), -1))

        def packed(text: str) -> bytes:
            if closed.is_set():
                raise Unavailable("Search was closed while it was starting.")
            return pack(text, self.features.meaning(text, remember=True)).tobytes()

        texts = [*stock, *(text for group in self._texts for text in group)]
        self._rows: Packed = np.frombuffer(cache.fetch("packed", texts, packed), np.int8).reshape(len(texts), -1)
        cache.prune()

        self._encoder, self._stock_texts = encoder, stock
        self._follow_ups = len(follow_ups)
        self._stock = meanings(self._rows[: len(stock)])
        self._off_topic = self._stock[-len(off_topic) :]
        self._arrange()

    def row_of(self, text: str) -> bytes:
        """Encodes an example for `with_examples`. No cache keeps the text or its vector."""
        return pack(text, self.features.meaning(text)).tobytes()

    def with_examples(self, examples: Iterable[tuple[str, str, bytes]]) -> "Index":
        """A new index, as if the agents had declared these examples too. Nothing is encoded.

        Each is an agent's name, a text and its `row_of`. Those of unknown agents are left out.
        """
        by_agent: dict[str, dict[str, bytes]] = defaultdict(dict)
        for name, text, row in examples:
            by_agent[name][text] = row
        index, rows = copy(self), [self._rows[: self._starts[0]].tobytes()]
        index._entries, index._texts = [], []
        for agent, (entry, texts) in enumerate(zip(self._entries, self._texts, strict=True)):
            given, known = by_agent[entry.name], set(texts)
            new = [text for text in given if text not in known]
            index._entries.append(replace(entry, examples=(*entry.examples, *given)))
            index._texts.append([*texts, *new])
            rows += [self._rows[self._starts[agent] : self._starts[agent + 1]].tobytes(), *map(given.__getitem__, new)]
        index._rows = np.frombuffer(b"".join(rows), np.int8).reshape(-1, self._rows.shape[1])
        index._arrange()
        return index

    def _arrange(self) -> None:
        """Works out all that depends on the agents' texts, from `_entries`, `_texts` and `_rows`."""
        self._starts = np.cumsum([len(self._stock), *map(len, self._texts)])
        self._examples = np.array([len(set(entry.examples)) for entry in self._entries], dtype=np.float32)
        # Requests are less like a description than like other requests. This evens out agents with few examples.
        self._lift = 1 + 1.4 / (self._examples + 2)
        self._centres = np.zeros((len(self._entries), self._stock.shape[1]), dtype=np.float32)
        self._familiarity = np.zeros(len(self._entries), dtype=np.float32)
        self._crowded: dict[int, Floats] = {}
        """The meanings of the texts of each agent that has more than are weighed for a query."""
        for agent, entry in enumerate(self._entries):
            own, self._centres[agent], alike = self._profile(agent)
            examples = set(entry.examples)
            of_examples = alike[[text in examples for text in self._texts[agent]]]
            self._familiarity[agent] = of_examples.sum() / max(1, len(of_examples))
            if len(own) > TEXTS_PER_AGENT:
                self._crowded[agent] = own
        self._chance = self._centres @ self._off_topic.T
        self._ridge = Ridge(self._rows, len(self._stock), self._encoder.kind)
        texts = {entry.name: own for entry, own in zip(self._entries, self._texts, strict=True)}
        self._vocabulary = Vocabulary(texts, self._stock_texts, self._encoder.has_word)
        self._scope = lru_cache(maxsize=256)(self._scope_of)

    def _profile(self, agent: int) -> tuple[Floats, Floats, Floats]:
        """The meaning of each of an agent's texts, their centre, and how like the rest of them each one is."""
        own = meanings(self._rows[self._starts[agent] : self._starts[agent + 1]])
        weighted = own.copy()
        weighted[0] *= NAME_WEIGHT
        total = weighted.sum(axis=0)
        return own, unit(total), (unit(total - weighted) * own).sum(axis=1)

    def read(self, text: str, among: frozenset[str] | None) -> Query:
        """Encodes a text for `rank`. This is the slow part of a search."""
        typos = self._typos(text, among)
        encoded = self.features.encode(corrected(text, typos))
        return Query(text, encoded.meaning, self.features.foreign_share(text), self._scope(among), encoded, typos)

    def _typos(self, text: str, among: frozenset[str] | None) -> Typos:
        """A multilingual encoder knows few words whole, so it cannot tell a slip from a word of another language."""
        return self._vocabulary.typos(text, among) if self._encoder.kind == "english" else {}

    def rescoped(self, query: Query, among: frozenset[str] | None) -> Query | None:
        """A query that was read by an index with the same encoder. None if this one finds other typos in it."""
        return replace(query, scope=self._scope(among)) if self._typos(query.text, among) == query.typos else None

    def read_within(self, whole: Query, start: int, end: int) -> Query | None:
        """A stretch of a text that has been read, with no further encoding. None if it needs a `read` of its own."""
        span = (len(corrected(whole.text[:at], whole.typos)) for at in (start, end))
        meaning = self.features.meaning_within(whole.encoded, *span)
        return None if meaning is None else replace(whole, text=whole.text[start:end], meaning=meaning)

    def likeness(self, meanings: Floats, query: Query) -> tuple[Floats, Floats, Floats]:
        """How like each meaning is to each agent that the query may pick, and to the nearest stock texts.

        Those are first the follow-ups, and then the requests that no agent serves.
        """
        to_agents = (meanings @ self._centres.T * self._lift)[:, query.scope.agents]
        to_stock = meanings @ self._stock.T
        return to_agents, to_stock[:, : self._follow_ups].max(axis=1), to_stock[:, self._follow_ups :].max(axis=1)

    def rank(self, read: Query, *, with_examples: bool) -> Ranking:
        query, foreign, scope = vectors_of(corrected(read.text, read.typos), read.meaning), read.foreign, read.scope
        if not len(scope.agents):
            return Ranking(read.text, [], scope.crowd, self._encoder.kind)
        likeness = self._centres @ query.meaning
        agents = scope.agents[_largest((likeness * self._lift)[scope.agents], SHORTLIST)]
        groups = [self._nearest_rows(agent, query) for agent in agents.tolist()]
        starts = [0, *accumulate(map(len, groups))]
        stock = _largest(self._stock @ query.meaning, STOCK_TEXTS)
        is_follow_up = stock < self._follow_ups
        limits = np.where(is_follow_up, SAME_AS_FOLLOW_UP, SAME_AS_OFF_TOPIC)
        weights, spelling, nearness = self._ridge.solve(query, np.concatenate(groups), stock, limits)

        shares = np.add.reduceat(weights[: starts[-1]], starts[:-1])
        examples, likeness = self._examples[agents], likeness[agents]
        if foreign:
            # Where words are all there is to go by, one text that shares them is enough.
            shared_words = np.maximum.reduceat(spelling[: starts[-1]], starts[:-1])
            likeness = np.maximum(likeness, foreign * shared_words)
        # Regression needs examples to learn from. With few of them, plain likeness is the better guide.
        usual = float(examples.sum()) / len(examples)
        trust = 1.3 * (usual + 1.5) / (usual + 3)
        scores = (trust * shares + likeness) / (1 + trust) * self._lift[agents]

        def nearest_texts(place: int) -> tuple[str, ...]:
            nearest = groups[place][np.argsort(-nearness[starts[place] : starts[place + 1]])[:3]]
            return tuple(self._texts[agents[place]][row] for row in nearest - self._starts[agents[place]])

        measures = np.array([scores, likeness, examples, self._familiarity[agents]]).T
        candidates = []
        for place, (agent, row) in enumerate(zip(agents.tolist(), measures.tolist(), strict=True)):
            entry, texts = self._entries[agent], nearest_texts(place) if with_examples else ()
            candidates.append(Evidence(entry.name, entry.description, texts, *row))
        candidates.sort(key=lambda candidate: -candidate.score)
        rest = weights[starts[-1] :]
        follow_up, off_topic = float(rest[is_follow_up].sum()), float(rest[~is_follow_up].sum())
        return Ranking(read.text, candidates, scope.crowd, self._encoder.kind, follow_up, off_topic, foreign)

    def overlaps(self) -> list[Overlap]:
        """The pairs of agents in which one would take the other's texts. The worst pair comes first."""
        overlaps = []
        for agent, entry in enumerate(self._entries):
            for other, texts in self._taken(agent).items():
                # One stray text is chance, unless it is nearly what the other agent says.
                if len(texts) >= max(2, len(self._texts[agent]) / 5) or max(texts)[0] >= VERY_ALIKE:
                    worst_first = tuple(text for _, text in sorted(texts, reverse=True))
                    overlaps.append(Overlap(entry.name, self._entries[other].name, worst_first))
        return sorted(overlaps, key=lambda overlap: -len(overlap.texts))

    def _taken(self, agent: int) -> dict[int, list[tuple[float, str]]]:
        """For each other agent, the texts of this one that it would take, with their likeness to its nearest text."""
        own, _, familiarity = self._profile(agent)
        likeness = own @ self._centres.T * self._lift
        likeness[:, agent] = -np.inf
        taken = defaultdict(list)
        for row, other in enumerate(np.argmax(likeness, axis=1)):
            is_name = row == 0 and len(own) > 1
            if is_name or other == agent:
                continue
            nearest = float((self._profile(other)[0] @ own[row]).max())
            if nearest >= THE_SAME or (
                nearest >= ALIKE and likeness[row, other] > familiarity[row] * self._lift[agent]
            ):
                taken[other].append((nearest, self._texts[agent][row]))
        return taken

    def _nearest_rows(self, agent: int, query: Vectors) -> Places:
        rows = np.arange(self._starts[agent], self._starts[agent + 1])
        if len(rows) <= TEXTS_PER_AGENT:
            return rows
        return rows[_largest(self._crowded[agent] @ query.meaning, TEXTS_PER_AGENT)]

    def _scope_of(self, among: frozenset[str] | None) -> _Scope:
        agents = np.flatnonzero([among is None or entry.name in among for entry in self._entries])
        if not len(agents):
            return _Scope(agents, Crowd(0, 0))
        chance = float(np.quantile(self._chance[agents].max(axis=0), 0.85))
        return _Scope(agents, Crowd(len(agents), chance))


def _largest(values: Floats, count: int) -> Places:
    places = (-values).argpartition(min(count, len(values)) - 1)[:count]
    places.sort()
    return places


def _texts(entry: AgentTexts) -> list[str]:
    """Its name first, then its description, whole and by sentence, then its examples."""
    description = " ".join(entry.description.split())
    texts = (storable(text) for text in (description, *sentences(description), *entry.examples) if text.strip())
    return list(dict.fromkeys([name_as_words(storable(entry.name)), *texts]))


def _stock(name: str) -> list[str]:
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
