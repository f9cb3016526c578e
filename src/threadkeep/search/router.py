"""Search for async callers: all work happens off the event loop."""

import asyncio
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from threadkeep.core.records import Match, SearchResult
from threadkeep.core.settings.search import SearchSettings
from threadkeep.core.text import storable
from threadkeep.search.records import Decision, Entry

if TYPE_CHECKING:
    from threadkeep.search.index import Index


class Router:
    def __init__(self, entries: Iterable[Entry], settings: SearchSettings, *, root: Path, cache: Path) -> None:
        self._entries, self._settings, self._root, self._cache = list(entries), settings, root, cache
        self._index: Index | None = None
        self._building = threading.Lock()

    async def start(self) -> None:
        await asyncio.to_thread(self._ready)

    async def aclose(self) -> None:
        self._index = None

    async def search(
        self,
        query: str,
        *,
        among: frozenset[str] | None = None,
        last_agent: str | None = None,
        limit: int | None = None,
    ) -> SearchResult:
        matches, real = await asyncio.to_thread(self._rank, query, among)
        return SearchResult(matches=matches[:real][: limit or self._settings.matches])

    async def route(self, message: str, *, among: frozenset[str] | None, last_agent: str | None) -> Decision:
        if last_agent and not self._settings.follow_ups:
            return Decision(last_agent, "follow_up")
        matches, real = await asyncio.to_thread(self._rank, message, among)
        if real:
            return Decision(matches[0].agent, "search", matches[:real][: self._settings.matches])
        return Decision(last_agent, "follow_up" if last_agent else None, matches[: self._settings.matches])

    def _rank(self, text: str, among: frozenset[str] | None) -> tuple[list[Match], int]:
        ranked, generic = self._ready().rank(storable(text[:2000]), among)
        matches = [Match(agent=e.name, description=e.description, score=round(score, 3)) for e, score in ranked]
        return matches, sum(match.score > max(0.22, generic * 0.6) for match in matches)

    def _ready(self) -> "Index":
        from threadkeep.search.encoder import load_encoder
        from threadkeep.search.index import Index

        with self._building:
            if self._index is None:
                self._index = Index(self._entries, load_encoder(self._settings.encoder, self._root), self._cache)
            return self._index
