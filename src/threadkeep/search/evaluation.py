"""Reads labelled requests and dialogues from JSON Lines or CSV, and measures routing against them."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from threadkeep.core.cues import NO_CUES, Asked, Cues, asked_in, earlier_agents_after
from threadkeep.core.errors import ProjectError, suggest
from threadkeep.core.records import Record
from threadkeep.core.tables import read_any_text, records
from threadkeep.core.text import storable
from threadkeep.search.rule import Decision

TEXT_KEYS = ("query", "request", "message", "text", "user")
DIALOGUE_KEYS = ("dialogue", "conversation", "dialog", "dialogue_id", "conversation_id", "dialog_id")
REPLY_KEYS = ("reply", "response", "assistant", "answer")
REFUSALS = ("", "none", "null", "-")

Route = Callable[[str, str | None, Cues], Awaitable[Decision]]
"""Takes a message, the agent that answered last, and the conversation's cues."""


@dataclass(frozen=True, slots=True)
class Labelled:
    """A request with the agent that should take it, and its line in the file."""

    text: str
    agent: str | None
    """None when no agent should match."""
    line: int
    reply_asks: Asked | None = None
    """What the assistant's reply to it asks, if the file has that reply."""


def read_dialogues(file: Path) -> list[list[Labelled]]:
    """The file's dialogues, with their labels as written. A request on its own is a dialogue of one turn."""
    text = read_any_text(file)
    try:
        return _grouped(json_records(text) if is_json(file, text) else records(text, [TEXT_KEYS, ("agent",)], file))
    except ProjectError as error:
        raise ProjectError(error.problem, file=file, line=error.line) from None


def read_labels(file: Path, agents: Collection[str]) -> list[list[Labelled]]:
    """The dialogues of a file that has some, and names only these agents."""
    dialogues = read_dialogues(file)
    try:
        if not dialogues:
            raise ProjectError("there are no labelled requests in it.")
        known = {name.casefold(): name for name in agents} | {name: name for name in agents}
        return [[_with_known_agent(turn, known) for turn in dialogue] for dialogue in dialogues]
    except ProjectError as error:
        raise ProjectError(error.problem, file=file, line=error.line) from None


def is_json(file: Path, text: str) -> bool:
    return file.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith("{")


def json_records(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object."""
    for line, source in enumerate(text.split("\n"), 1):
        if not source.strip():
            continue
        try:
            record = fields(json.loads(source), line)
        except (ValueError, RecursionError) as error:
            raise ProjectError(
                f"each line must be one JSON object ({getattr(error, 'msg', error)}).", line=line
            ) from None
        yield line, record


def fields(record: object, line: int) -> dict[str, Any]:
    """A JSON object, with its keys in lower case."""
    if not isinstance(record, dict):
        raise ProjectError('expected an object such as {"query": "...", "agent": "..."}.', line=line)
    return {key.strip().lower(): value for key, value in record.items()}


def _grouped(rows: Iterable[tuple[int, dict[str, Any]]]) -> list[list[Labelled]]:
    """Rows that name the same dialogue belong together. A line of JSON may hold several `turns`."""
    dialogues: dict[str | int, list[Labelled]] = {}
    for line, record in rows:
        turns = record.get("turns", [record])
        if not isinstance(turns, list) or not turns:
            raise ProjectError('"turns" must be a list of one turn or more.', line=line)
        name = next((str(record[key]) for key in DIALOGUE_KEYS if record.get(key) is not None), "")
        dialogues.setdefault(name or line, []).extend(_turn(fields(turn, line), line) for turn in turns)
    return list(dialogues.values())


def _turn(record: dict[str, Any], line: int) -> Labelled:
    text = next((record[key] for key in TEXT_KEYS if key in record), None)
    if not isinstance(text, str) or not text.strip():
        raise ProjectError('"query" must be a text that is not empty.', line=line)
    if "agent" not in record or not isinstance(record["agent"], str | None):
        raise ProjectError(
            '"agent" must be there: a name, or empty for a request that should match nothing.', line=line
        )
    reply_asks = asked_in(next((record[key] for key in REPLY_KEYS if isinstance(record.get(key), str)), ""))
    return Labelled(storable(text.replace("\xa0", " ").strip()), record["agent"], line, reply_asks)


def _with_known_agent(turn: Labelled, known: dict[str, str]) -> Labelled:
    label = (turn.agent or "").strip()
    agent = known.get(label) or known.get(label.casefold())
    if agent is None and label.casefold() not in REFUSALS:
        raise ProjectError(f"there is no agent {label[:100]!r}.{suggest(label, known.values())}", line=turn.line)
    return replace(turn, agent=agent)


class Share(Record):
    """A ratio: `count` out of `of`."""

    count: int = 0
    of: int = 0

    def add(self, counts: bool) -> None:
        self.count += counts
        self.of += 1


class Mistake(Record):
    """A request that was routed wrongly."""

    line: int
    query: str
    expected: str | None
    got: str | None


class Confusion(Record):
    """How often requests for one agent went to another."""

    expected: str
    got: str
    count: int


class Report(Record):
    """The result of an evaluation."""

    accuracy: float = Field(default=0, description="From 0 to 1.")
    right: Share = Field(default_factory=Share)
    wrong_refusals: Share = Field(default_factory=Share, description="Of the turns that have an agent.")
    asked: Share = Field(
        default_factory=Share, description="Of the turns that have an agent, those on which search was unsure."
    )
    wrong_unasked: Share = Field(
        default_factory=Share, description="Of the same turns, those that went to a wrong agent though search was sure."
    )
    right_refusals: Share = Field(default_factory=Share, description="Of the turns that should match nothing.")
    right_switches: Share = Field(default_factory=Share, description="Of the turns that change agent.")
    right_stays: Share = Field(default_factory=Share, description="Of the turns that keep their agent.")
    confused: list[Confusion] = Field(default_factory=list, description="The most frequent first.")
    mistakes: list[Mistake] = Field(default_factory=list)


async def evaluate(dialogues: Iterable[list[Labelled]], route: Route) -> Report:
    """Each turn is routed from the router's own last decision, so a mistake costs what it would in a conversation."""
    report = Report()
    for dialogue in dialogues:
        last = last_expected = None
        cues = NO_CUES
        for turn in dialogue:
            decision = await route(turn.text, last, cues)
            cues = Cues(earlier_agents_after(decision.agent, last, cues.earlier_agents), turn.reply_asks)
            last, found = decision.agent, None if decision.routed_by == "fallback" else decision.agent
            if turn.agent is None:
                right = decision.routed_by != "search"
                report.right_refusals.add(right)
            else:
                right = last == turn.agent
                report.wrong_refusals.add(found is None and not right)
                report.asked.add(decision.tied)
                report.wrong_unasked.add(not (right or decision.tied or found is None))
                if last_expected:
                    (report.right_stays if turn.agent == last_expected else report.right_switches).add(right)
                last_expected = turn.agent
            report.right.add(right)
            if not right:
                mistake = Mistake(line=turn.line, query=turn.text, expected=turn.agent, got=found)
                report.mistakes.append(mistake)
    pairs = Counter((each.expected, each.got) for each in report.mistakes if each.expected and each.got)
    report.confused = [Confusion(expected=pair[0], got=pair[1], count=count) for pair, count in pairs.most_common()]
    report.accuracy = report.right.count / max(1, report.right.of)
    return report
