"""Search for async callers.

Indexing and encoding run on threads. Ranking is many small array operations, which from a thread would each wait for
the interpreter's lock, so it runs on the event loop.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from threadkeep.core.budget import Budget
from threadkeep.core.cues import NO_CUES, Cues
from threadkeep.core.errors import Unavailable
from threadkeep.core.records import SearchResult
from threadkeep.core.settings import SearchSettings
from threadkeep.search import by_documents, detection, rule, second_opinion
from threadkeep.search.confidence import Ranking
from threadkeep.search.learned import ExampleSource, LearnedExamples
from threadkeep.search.negation import what_is_wanted
from threadkeep.search.reader import Reader
from threadkeep.search.rule import AgentTexts, Decision, Explanation, Overlap

if TYPE_CHECKING:
    from threadkeep.search.encoder import Features
    from threadkeep.search.index import Index, Query
    from threadkeep.search.indexes import Indexes

T = TypeVar("T")
ReadTexts = dict[tuple[str, str], "Query"]
"""By the text and the encoder's fingerprint."""

_THREADS = min(4, (os.cpu_count() or 1) + 1)  # One more than cores, since each also waits for the interpreter.
_TEXTS_A_USER = 16
"""Short ones, on the threads or next in line. With fewer, the threads stand idle until a busy loop refills them."""
_SHORT_CHARACTERS = 150
_CLEAR_MATCH = 0.8
"""A message that scores this much is understood, whatever language it is in."""


class Router:
    """Searches a project's agents, and picks the one for a message.

    `root` is where a relative encoder folder is looked for, and `cache` is a folder for the agents' vectors. `among`
    names the agents that may be picked: the others have no effect on any result. `user` is who asks. Users get the
    threads in rotation, so one user's many searches hold up only that user. `groups` are those by which documents
    may be read: the others have no effect on any result. `cues` count only with a `last_agent`.
    """

    def __init__(
        self,
        entries: Iterable[AgentTexts],
        settings: SearchSettings,
        *,
        root: Path,
        cache: Path,
        languages: Iterable[str] = (),
    ) -> None:
        self._codes = list(dict.fromkeys(tag.partition("-")[0] for tag in languages))
        self._entries, self._settings, self._root, self._cache = list(entries), settings, root, cache
        self.score_documents: by_documents.ScoreDocuments | None = None
        """Once it is set, agents are also found through their documents."""
        self._with_documents = [entry for entry in self._entries if entry.documents]
        self._declared: Indexes | None = None
        """They have the agents' own texts."""
        self._indexes: list[Index] = []
        """They have the stored examples too. A change to those replaces them."""
        self._source: ExampleSource | None = None
        self._learned: list[LearnedExamples] = []
        """For each index, since each encoder has vectors of its own."""
        self._read: ReadTexts | None = None
        """Only for a trial. Users' requests are never kept."""
        self._loading = asyncio.Lock()
        self._building = threading.Lock()
        self._closed = threading.Event()
        self._threads: ThreadPoolExecutor | None = None
        self._encoding = Budget(_THREADS * _TEXTS_A_USER, share=_TEXTS_A_USER)

    async def start(self) -> None:
        """Build or load the index. The other methods do so on first use, and a failed start can be tried again."""
        await self._run(lambda index: None)

    def learn_from(self, source: ExampleSource) -> None:
        """Adds stored examples to the agents' own. Call it before the first search."""
        self._source = source

    @property
    def examples_version(self) -> str | None:
        """That of the stored examples which are in use. None before the first search."""
        return self._learned[0].version if self._learned else None

    async def update(self) -> None:
        """Takes in what has changed among the stored examples. Searches go on meanwhile, with the index as it was."""
        async with self._loading:
            if self._declared and self._indexes and not all([await each.is_current() for each in self._learned]):
                self._indexes = await self._with_learned(self._declared)

    async def trial(self, agent: str, text: str, read: ReadTexts) -> tuple[str | None, "Router", "Router"]:
        """The stored examples' version, and two routers that stay as they are: as now, and with one more example.

        They look in `read` before they encode a text, and add to it.
        """
        await self.start()
        await self.update()
        declared, learned, now, then = self._declared, self._learned, copy(self), copy(self)
        if not (declared and learned):
            raise Unavailable("Search has been closed.")
        now._read = then._read = read
        version, others = learned[0].version, [each.rows_except(text) for each in learned]
        then._indexes = await self._on_thread(
            lambda: [
                index.with_examples([*rows, (agent, text, index.row_of(text))])
                for index, rows in zip(declared.all, others, strict=True)
            ]
        )
        return version, now, then

    async def aclose(self) -> None:
        """Stop a build that is under way, and free the threads and the index."""
        threads, self._threads = self._threads, None
        if threads:
            self._closed.set()
            await asyncio.to_thread(threads.shutdown)
            self._declared, self._indexes = None, []
            self._closed.clear()

    async def search(
        self,
        query: str,
        *,
        among: frozenset[str] | None = None,
        last_agent: str | None = None,
        cues: Cues = NO_CUES,
        limit: int | None = None,
        user: str = "",
        groups: Collection[str] = (),
    ) -> SearchResult:
        """The real matches, best first. With `last_agent`, a follow-up has none."""
        decision = (await self._decide(query, among, last_agent, cues, user, groups, limit=limit, split=True)).decision
        matches = decision.matches if decision.routed_by == "search" else []
        return SearchResult(matches=matches, tied=decision.tied, parts=decision.parts)

    async def route(
        self,
        message: str,
        *,
        among: frozenset[str] | None,
        last_agent: str | None,
        cues: Cues = NO_CUES,
        user: str = "",
        groups: Collection[str] = (),
        split: bool = False,
    ) -> Decision:
        """The agent for the whole message. With `split`, the decision also has the message's parts."""
        may_switch = self._settings.follow_ups
        found = await self._decide(message, among, last_agent, cues, user, groups, may_switch=may_switch, split=split)
        return found.decision

    async def explain(
        self,
        message: str,
        *,
        among: frozenset[str] | None = None,
        last_agent: str | None = None,
        cues: Cues = NO_CUES,
        user: str = "",
        groups: Collection[str] = (),
    ) -> Explanation:
        """What `route` decides, and why."""
        may_switch = self._settings.follow_ups
        found = await self._decide(
            message, among, last_agent, cues, user, groups, may_switch=may_switch, with_examples=True, split=True
        )
        return replace(
            found, candidates=[replace(each, score=rule.display_score(each.score)) for each in found.candidates]
        )

    async def features(self) -> "Features":
        """What turns a text into a vector, for searching documents with the same encoder."""
        return (self._declared or await self._on_thread(self._build)).all[0].features

    async def language_of(self, texts: Iterable[str]) -> str:
        """The code of the project's language that the first telling text is written in, or nothing."""
        found = (detection.written_in(text, self._codes) for text in texts)
        return await self._on_thread(lambda: next(filter(None, found), ""))

    async def overlaps(self) -> list[Overlap]:
        return await self._run(lambda index: index.overlaps())

    async def _decide(
        self,
        message: str,
        among: frozenset[str] | None,
        last_agent: str | None,
        cues: Cues,
        user: str,
        groups: Collection[str],
        *,
        limit: int | None = None,
        may_switch: bool = True,
        with_examples: bool = False,
        split: bool = False,
    ) -> Explanation:
        if among is not None and last_agent not in among:
            last_agent = None
        if among is not None and not among.issuperset(cues.earlier_agents):
            cues = cues._replace(earlier_agents=tuple(each for each in cues.earlier_agents if each in among))
        if last_agent and not may_switch:
            return Explanation(Decision(last_agent, "follow_up"), "search.follow_ups is off.", [])

        reader = await self._reader(message, among, user, with_examples=with_examples)
        found = await self._match(reader, among, last_agent, cues, user, groups, limit)
        if found.decision.routed_by == "search" and (wanted := what_is_wanted(reader.message)):
            rest = await self._reader(wanted, among, user, with_examples=with_examples)
            without = await self._match(rest, among, last_agent, cues, user, groups, limit)
            found = without if without.decision.routed_by == "search" else found
        if not split or found.decision.language:
            return found
        from threadkeep.search.parts import find_parts

        async def decide(text: str, last_agent: str | None) -> Decision:
            return (await self._decide(text, among, last_agent, cues, user, groups)).decision

        return replace(found, decision=replace(found.decision, parts=await find_parts(reader, decide, last_agent)))

    async def _match(
        self,
        reader: Reader,
        among: frozenset[str] | None,
        last_agent: str | None,
        cues: Cues,
        user: str,
        groups: Collection[str],
        limit: int | None,
    ) -> Explanation:
        """Weighs the agents' own texts, and then their documents."""
        message, rank, ranked = reader.message, reader.rank, reader.ranked
        strictness, limit = self._settings.strictness, limit or self._settings.matches
        found = await rule.decide(message, rank, last_agent=last_agent, cues=cues, strictness=strictness, limit=limit)
        found = await self._unless_unreadable(message, found, last_agent)
        readers = [entry for entry in self._with_documents if among is None or entry.name in among]
        if not (self.score_documents and readers and ranked):
            return found
        query, ranking = ranked[max(ranked, key=len)]  # The whole message.
        found = by_documents.with_same_question(query.text, found, readers, last_agent)
        if (needed := by_documents.needed(query.text, found, ranking, last_agent, strictness)) is None:
            return found
        names = {name for entry in readers for name in entry.documents}
        meaning = query.meaning if reader.index.features is await self.features() else None
        scores = await self.score_documents(names, query.text, groups=groups, meaning=meaning, user=user)
        return by_documents.decide(found, readers, scores, needed, last_agent, limit)

    async def _unless_unreadable(self, message: str, found: Explanation, last_agent: str | None) -> Explanation:
        """In a language that search cannot read, a weak match is chance, and so are the nearest agents."""
        declared, decision = self._declared, found.decision
        is_clear = decision.routed_by == "search" and decision.matches[0].score >= _CLEAR_MATCH
        if is_clear or not (self._settings.strictness and declared and declared.may_be_unreadable(message)):
            return found
        stored = self._learned[0].texts if self._learned else []
        if not (language := await self._on_thread(lambda: declared.unreadable_language(message, stored))):
            return found
        reason = f"The message seems to be in the language {language!r}. To serve it, add that to `languages`."
        return Explanation(
            Decision(last_agent, "follow_up" if last_agent else None, language=language), reason, found.candidates
        )

    async def _reader(self, message: str, among: frozenset[str] | None, user: str, *, with_examples: bool) -> Reader:
        indexes = self._indexes or await self._load()
        place = self._declared.place_for(message) if self._declared else 0
        second = self._declared.second_for(place) if self._declared else None

        async def review(ranking: Ranking) -> Ranking:
            if second is None or not second_opinion.is_wanted(ranking, self._settings.strictness):
                return ranking
            query = await self._encode(indexes[second], among, user, ranking.text)
            return second_opinion.blended(ranking, indexes[second].rank(query, with_examples=False))

        encode = partial(self._encode, indexes[place], among, user)
        return Reader(message, indexes[place], encode, with_examples=with_examples, review=review)

    async def _encode(self, index: "Index", among: frozenset[str] | None, user: str, text: str) -> "Query":
        known = self._read.get((text, index.features.fingerprint)) if self._read else None
        # On a thread, since a trial ranks thousands of texts, and turns must get in between.
        if known and (rescoped := await self._on_thread(lambda: index.rescoped(known, among))):
            return rescoped
        # A long text takes all of its user's share, which leaves the other threads free.
        with await self._encoding.take(user, 1 + len(text) // _SHORT_CHARACTERS * _TEXTS_A_USER // 2):
            query = await self._run(lambda _: index.read(text, among))
        if self._read is not None and len(text) < _SHORT_CHARACTERS:  # A long one takes much memory.
            self._read[text, index.features.fingerprint] = query
        return query

    async def _run(self, work: "Callable[[Index], T]") -> T:
        index = (self._indexes or await self._load())[self._declared.main if self._declared else 0]
        return await self._on_thread(lambda: work(index))

    async def _load(self) -> "list[Index]":
        declared = await self._on_thread(self._build)
        async with self._loading:
            if not self._indexes:
                self._learned = [LearnedExamples(self._source) for _ in declared.all] if self._source else []
                self._indexes = await self._with_learned(declared) if self._learned else declared.all
            return self._indexes

    async def _with_learned(self, declared: "Indexes") -> "list[Index]":
        pairs = zip(self._learned, declared.all, strict=True)
        return [await learned.load(index, self._on_thread) for learned, index in pairs]

    async def _on_thread(self, work: Callable[[], T]) -> T:
        # Threads of its own, so that agents that block the loop's threads cannot hold up routing.
        self._threads = self._threads or ThreadPoolExecutor(_THREADS, "threadkeep-search")
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def _build(self) -> "Indexes":
        with self._building:
            if self._declared is None:
                from threadkeep.search.indexes import Indexes

                self._declared = Indexes(
                    self._entries, self._settings, self._codes, self._root, self._cache, self._closed
                )
            return self._declared
