"""The values that the store takes and returns, besides the API's records. They hold no SQL.

`TurnChanges` and `FailedRun` are all that a finished run stores. Each subject turns its share into statements.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from threadkeep.core.audit import NewEntry
from threadkeep.core.cues import Asked, Cues, earlier_agents_after
from threadkeep.core.diagnosis import Raised
from threadkeep.core.handovers import Ending, Handover
from threadkeep.core.ids import from_millis
from threadkeep.core.jobs import NewJob
from threadkeep.core.messages import Message
from threadkeep.core.records import AttachmentInfo, Event, Question, RunRecord, User
from threadkeep.core.reply_address import ReplyAddress, reply_address
from threadkeep.core.requests import Parts, TurnRequest
from threadkeep.core.settings.limits import MB
from threadkeep.core.text import digest
from threadkeep.core.timers import Call, Pending

CHUNK_BYTES = MB
QuestionClosing = tuple[str, Literal["answered", "replaced", "cancelled", "expired", "announced"]]
"""A question's id and how a turn closes it. An `announced` one had closed earlier, and the turn says so."""


@dataclass(slots=True)
class ConversationRow:
    """The columns of a conversation that a turn reads when it starts and writes when it commits."""

    turn: int = 0
    """The number of committed turns."""
    last_agent: str | None = None
    asking: str | None = None
    """The id of the question that the latest turn asked."""
    model: str | None = None
    binding: str | None = None
    """That model's harness and provider."""
    session_start: int = 0
    """The turn at which the binding last changed."""
    redactions: int = 0
    """Rises whenever earlier turns are rewritten, so that servers drop what they have cached."""
    acted: str = ""
    """The agents whose last turn acted outside the conversation, with a slash between their names."""
    last_answer: Literal["plain", "model"] | Asked = "plain"
    """Whether a model wrote the last answer, or what it asked at its end."""
    has_actions: bool = False
    """Failed turns may have left actions."""
    has_stragglers: bool = False
    """The agent of a failed turn may still be running."""
    handover: str | None = None
    """The id of the hand-over that is open, or whose end no turn has announced yet."""
    earlier_agents: str = ""
    """Those of `cues`, with a slash between their names."""

    @property
    def cues(self) -> Cues:
        asked = self.last_answer if self.last_answer in ("question", "detail") else None
        return Cues(tuple(filter(None, self.earlier_agents.split("/"))), asked)

    def set_last_agent(self, agent: str) -> None:
        if agent != self.last_agent:
            self.earlier_agents = "/".join(earlier_agents_after(agent, self.last_agent, self.cues.earlier_agents))
        self.last_agent, self.last_answer = agent, "plain"

    def has_acted(self, agent: str) -> bool:
        return agent in self.acted.split("/")

    def set_acted(self, agent: str, has_acted: bool) -> None:
        others = [each for each in self.acted.split("/") if each not in ("", agent)]
        self.acted = "/".join([*others, agent] if has_acted else others)


@dataclass(slots=True)
class Exchange:
    """One entry of a history: a message and its answer."""

    turn: int
    agent: str
    author: str
    """The user whom the agent worked for. After an approval that is the requester, although the approver wrote."""
    message: str
    answer: str
    steps: tuple[Message, ...] = ()
    """The tool calls and results between the message and the answer."""
    attachments: tuple[AttachmentInfo, ...] = ()
    speaker: str | None = None
    """The author's name, where several people write in one conversation."""
    handed_over: bool = False
    """No agent had a part in it: a person had the conversation."""
    helper: str | None = None
    """The name of the person who wrote the answer."""
    restricted: tuple[str, ...] = ()
    """The documents for some groups only that the answer may tell of, cited or not, each as `collection/path`."""
    citations: int = 0
    """How many passages the answer cites."""


@dataclass(slots=True, kw_only=True)
class Action:
    """A tool call that began, or an agent's own code that took its effect key."""

    key: str
    signature: str
    """Equal for two attempts at the same thing."""
    agent: str
    author: str
    """The user whom the agent worked for."""
    run_id: str
    position: int
    """Its place among the actions of its run."""
    tool: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    result: str | None = None
    """None when the call did not finish, so that nobody knows whether it took effect."""
    is_error: bool = False
    variables: dict[str, list[str]] | None = None
    """Set for a call that waited for a person, whose result is kept whole. By the name of each variable that it
    changed: a digest of the old value, and the new value."""
    questions: list[str] = field(default_factory=list)
    """The ids of the questions whose answers led to it."""
    told: bool = False
    """It is in the agent's history."""


Closer = Literal["requester", "recipient", "deploy", "removal"]


@dataclass(frozen=True, slots=True)
class Resumption:
    """How to go on once the answer comes."""

    requester: User
    arguments: dict[str, Any]
    values: list[Any] | None
    """What each choice stands for, in the order of the schema's `enum`."""
    shared_volume: str | None
    in_group: bool
    reply_to: ReplyAddress | None
    acted: bool = False
    """The agent acted on the way to this question."""
    closed_by: Closer | None = None
    has_timers: bool = False
    """The question has a reminder, a timeout or an `otherwise`."""
    held_parts: dict[str, Any] | None = None
    """The `Parts` of the requester's message that wait until the question is answered."""
    version: int = 1
    """Of the JSON that these fields are stored as."""

    def with_requester(self, user_id: str) -> Self:
        """With the id that the requester has now, which a merge of two users changes."""
        if (old := self.requester.id) == user_id:
            return self
        address = self.reply_to
        if address and address.direct == old:
            address = replace(address, direct=user_id)
        return replace(self, requester=replace(self.requester, id=user_id), reply_to=address)


@dataclass(frozen=True, slots=True)
class StoredQuestion:
    """A question, with what the server knows of it and does not show."""

    question: Question
    conversation_id: str
    owner: str
    status: str
    continuation: str
    attempted: int
    """When a run that answered it last failed, or 0."""
    resumption: Resumption | None
    """Set while the question is open, and after it closed unanswered until a turn has announced that."""

    @property
    def held_parts(self) -> Parts | None:
        return Parts(**self.resumption.held_parts) if self.resumption and self.resumption.held_parts else None


@dataclass(frozen=True, slots=True)
class Timer:
    """What wakes an agent at a time, or when an outside system calls back."""

    id: str
    conversation_id: str
    kind: Literal["timer", "callback", "reminder", "timeout", "otherwise", "handover"]
    """A question may have a `reminder`, and a `timeout` or else an `otherwise`, which is a timeout with a `call`."""
    agent: str
    due: int
    resumption: Resumption
    label: str
    call: Call | None = None
    otherwise: Call | None = None
    """For a callback that is not called."""
    key: str | None = None
    about: str | None = None
    """The id of the question or hand-over that it belongs to."""
    secret_digest: str | None = None
    """Set in a new callback. The remaining fields are set in a timer that has been read from the store."""
    owner: str = ""
    cause: Literal["called", "cancelled"] | None = None
    """Why it became due early."""
    answer: str | None = None
    """The JSON that a callback was sent."""
    has_fired: bool = False

    @property
    def routed_by(self) -> Literal["timer", "callback"]:
        return "callback" if self.cause == "called" else "timer"

    def as_pending(self) -> Pending:
        return Pending(
            id=self.id,
            conversation_id=self.conversation_id,
            kind="callback" if self.kind == "callback" else "timer",
            agent=self.agent,
            label=self.label,
            key=self.key,
            due_at=from_millis(self.due),
            requester=self.resumption.requester.id,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredHandover:
    """A hand-over, with what the server knows of it and does not show."""

    handover: Handover
    conversation_id: str
    owner: str
    allow_requester: bool
    resumption: Resumption
    """Its `arguments` have the calls `then` and `otherwise`."""
    ending: Ending | None = None
    ended: int | None = None
    """When it ended, by the database's clock."""

    def is_for(self, user: User, to: str | None = None) -> bool:
        """Whether it is open and this user may help, or could if it were handed `to` others."""
        to = to or self.handover.to
        is_own = user.id == self.handover.requester.id and to.startswith("group:") and not self.allow_requester
        return self.ending is None and to in user.addresses and not is_own


class Volume(NamedTuple):
    """A tree of files that belongs to one conversation, or is shared and has a name."""

    id: str
    """Begins with the conversation's id, if it has one."""
    conversation_id: str | None
    name: str | None = None

    @classmethod
    def own(cls, conversation_id: str) -> Self:
        return cls(conversation_id, conversation_id)

    @classmethod
    def private(cls, conversation_id: str, name: str) -> Self:
        return cls(f"{conversation_id}-{digest(name)}", conversation_id)

    @classmethod
    def shared(cls, name: str) -> Self:
        return cls(f"shared-{digest(name)}", None, name)


class FileEntry(NamedTuple):
    """A file of a volume. An empty file or a folder has no blob."""

    blob: str | None
    digest: str
    size: int
    executable: bool
    modified: int

    @property
    def chunks(self) -> int:
        return -(-self.size // CHUNK_BYTES)

    def same_as(self, other: "FileEntry | None") -> bool:
        return other is not None and self.digest == other.digest and self.executable == other.executable


FOLDER = FileEntry(None, "", 0, False, 0)


class Manifest(NamedTuple):
    """The files of one version of a volume, by path."""

    version: int
    entries: dict[str, FileEntry]


class Chunk(NamedTuple):
    """A part of a blob, of at most `CHUNK_BYTES`."""

    blob: str
    position: int
    data: bytes


class NewQuestion(NamedTuple):
    """The question that a turn ends with, and what resumes the agent when it is answered."""

    question: Question
    continuation: str
    resumption: Resumption


class VolumeChanges(NamedTuple):
    """What a turn did to the files of one volume."""

    volume: Volume
    base: Manifest
    """The files as the turn found them."""
    changed: Mapping[str, FileEntry | None]
    """By path. None stands for a path that is gone."""
    chunks: Sequence[Chunk]
    """The new contents that were not stored ahead of the commit."""
    author: str | None
    """Set in a volume that several people write to, so that erasure finds this person's files."""


class KeptModelCalls(NamedTuple):
    """What the models of an author's own run were sent."""

    json: str
    """A list of `ModelCall`."""
    left_out: int


class MemoryChanges(NamedTuple):
    """What a turn changed of its user's memory."""

    user_id: str
    values: Mapping[str, str | None]
    """JSON by name. None deletes a value."""


class WantedSummary(NamedTuple):
    """How far a history should be summarised, and by which model."""

    id: str
    payer: User
    history: str
    model: str
    binding: str
    history_characters: int
    """How much history that model takes."""
    session_start: int
    """Of the turns before this one, that model may be sent only those that are carried over."""
    characters: int
    """The longest that the summary may be."""
    last_turn: int


@dataclass(slots=True, kw_only=True)
class FinishedRun:
    """What is stored of a run however it ends."""

    run: RunRecord
    conversation_id: str
    from_outside: bool = False
    """Its author answered a question in a conversation that is not theirs."""
    events: Sequence[Event] = ()
    """The events of a streamed run that are not stored yet."""
    model_calls: KeptModelCalls | None = None
    reply_to: ReplyAddress | None = None
    """That of its request."""
    question_reply_to: ReplyAddress | None = None
    """That of the question that it answered."""
    timer: Timer | None = None
    """The timer or callback that woke it."""
    next_request: TurnRequest | None = None
    """That of `run.next_run`, which takes its place in the queue."""

    @property
    def address(self) -> ReplyAddress | None:
        """Who is informed of the run."""
        return reply_address(self.reply_to, self.question_reply_to)


@dataclass(slots=True, kw_only=True)
class TurnChanges(FinishedRun):
    """All that a turn changes, for `Store.commit_turn`."""

    conversation: ConversationRow
    """As the turn leaves it."""
    exchange: Exchange
    history: str | None = None
    """The history that the exchange joins."""
    title: str | None = None
    better_title: str | None = None
    """Replaces a title that is only a greeting, if the turn's author owns the conversation."""
    side_exchanges: Mapping[str, Sequence[Exchange]] = field(default_factory=dict)
    """What the turn's prompts add to other histories, by their names."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """The JSON of the variables that it set."""
    variables_before: Mapping[str, str] = field(default_factory=dict)
    """The JSON that it read, so that a small change to a large value can be stored as an edit."""
    closed_questions: Sequence[QuestionClosing] = ()
    new_question: NewQuestion | None = None
    decision: NewEntry | None = None
    """For the audit log, when the turn answers an approval."""
    question_had_timers: bool = False
    """The question that it answers has timers, which end with it."""
    reminded: StoredQuestion | None = None
    """The open question that it reminds people of."""
    new_timers: Sequence[Timer] = ()
    cancelled_timer: Timer | None = None
    """A pending one that the user has taken back in words."""
    dropped_timer_keys: Sequence[tuple[str, str]] = ()
    """The agent and key of each of its author's timers that it cancels or replaces."""
    new_handover: StoredHandover | None = None
    ended_handover: StoredHandover | None = None
    """The hand-over whose end the turn announces."""
    handover_posts: Sequence[NewJob] = ()
    """The jobs that post a helper's reply in the owner's chat, or tell helpers that somebody waits."""
    settled_actions: Sequence[str] = ()
    """The effect keys that the turn took. Their actions are deleted."""
    updated_actions: Sequence[Action] = ()
    """Failed turns' actions that it changed."""
    files: Sequence[VolumeChanges] = ()
    memory: MemoryChanges | None = None
    summaries: Sequence[WantedSummary] = ()


@dataclass(slots=True, kw_only=True)
class FailedRun(FinishedRun):
    """The record of a run that changes nothing in its conversation, for `Store.record_failure`."""

    raised: Raised | None = None
    actions: Sequence[Action] = ()
    """What it did outside the conversation."""
    straggler: Literal["here", "elsewhere"] | None = None
    """Where its agent may still be running: on this server, or on one that was lost."""
    cancelled_question: StoredQuestion | None = None
    """The question that it tried to answer, if a deploy has removed the code that takes the answer."""
