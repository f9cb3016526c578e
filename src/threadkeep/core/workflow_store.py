"""What workflows and channels keep, and what they ask of the store that keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from threadkeep.core.records import Identity, Record, RunRecord, User
from threadkeep.core.workflows import StepResult


class Superseded(Exception):
    """The work is no longer this server's: another has taken it over, or it was erased."""


@dataclass(slots=True)
class Entry:
    """A piece of work in the outbox. Those of one topic and lane are done in order."""

    topic: str
    lane: str
    data: dict[str, Any]
    author: str
    conversation_id: str | None = None
    position: int = 0
    age_seconds: float = 0


class OutboxStore(Protocol):
    async def put(self, entry: Entry, event: str) -> None:
        """Does nothing when an entry was put for this event before."""

    async def lanes(self, topic: str) -> list[str]: ...

    async def first(self, topic: str, lane: str, limit: int) -> list[Entry]: ...

    async def save(self, entry: Entry, then: Sequence[Entry] = ()) -> None:
        """Stores the entry's progress and puts more entries, all or none. Raises `Superseded` when it has gone."""

    async def finish(self, entry: Entry, then: Sequence[Entry] = ()) -> None: ...

    async def hold(self, name: str, seconds: float) -> bool:
        """Takes or renews a lease."""

    async def release(self, name: str) -> None: ...


@dataclass(frozen=True, slots=True)
class Person:
    """Someone who has written to a bot."""

    identity: Identity
    user: User
    admitted_in: str
    """A chat in which `allow` let them write."""


@dataclass(frozen=True, slots=True)
class ChatState:
    first_id: str | None
    """The id that the chat had at first, if it has changed."""
    session: str
    model: str | None
    direct_user: str | None
    has_conversation: bool
    backlog: int
    """How many of its messages wait outside the run queue."""
    event_seen: bool
    person: Person | None
    person_is_stale: bool


class ChatStore(Protocol):
    async def state(self, channel: str, chat: str, owner: str, sender: str, event: str) -> ChatState:
        """All that taking an event needs, in one read."""

    async def change(
        self, owner: str, *, session: str | None = None, model: str | None = None, direct_user: str | None = None
    ) -> None: ...

    async def move(self, channel: str, old_id: str, new_id: str) -> None: ...

    async def any_conversation(self, owner_prefix: str) -> bool: ...

    async def remember(self, channel: str, person: Person) -> None: ...

    async def people(self, channel: str, address: str) -> list[Person]:
        """Those whom `user:NAME` or `group:NAME` may stand for."""


class RunState(Record):
    """A workflow run. What became of an agent node is in its turns, and is not stored a second time."""

    id: str
    workflow: str
    trigger: str
    owner: str
    user: User
    session: str | None = None
    model: str | None = None
    chat: dict[str, Any] | None = None
    """Where replies go, when a channel began it."""
    arrived: str | None = None
    steps: dict[str, StepResult]
    replying: list[str]
    """The nodes whose output is said to the user."""
    continued_in: str | None = None
    """The run whose question this one's message answered."""


@dataclass(frozen=True, slots=True)
class NodeTurn:
    node: str
    run: RunRecord
    question_is_open: bool


@dataclass(frozen=True, slots=True)
class StoredWorkflowRun:
    state: RunState
    turns: list[NodeTurn]
    """Oldest first."""
    at_rest: bool
    wakes: int
    """How many answers have let it go on."""


class RunStore(Protocol):
    async def begin(self, state: RunState, files: str | None, key: str | None, fingerprint: str) -> tuple[str, str]:
        """Stores a run as this server's. Returns the id and fingerprint of the first run with this key."""

    async def save(self, state: RunState, posts: Sequence[Entry], rest_after: int | None, *, durable: bool) -> None:
        """With `rest_after`, the `wakes` that it has seen, the server lets go of the run. Raises `Superseded`."""

    async def get(self, run_id: str) -> StoredWorkflowRun | None: ...

    async def files(self, run_id: str) -> str | None: ...

    async def of_turn(self, run_id: str) -> str | None: ...

    async def newest(self, owner: str, workflow: str, session: str) -> str | None: ...

    async def is_latest(self, question_id: str) -> bool:
        """Whether its conversation's latest turn put it, so that plain text may answer it."""

    async def due(self) -> list[tuple[str, str]]:
        """The id and workflow of each run that can go on and has no server."""

    async def claim(self, run_id: str) -> bool: ...

    async def forget(self, run_id: str) -> None: ...
