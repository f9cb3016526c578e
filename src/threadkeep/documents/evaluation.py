"""Reads questions that are labelled with their sources, from JSON Lines or CSV, and measures retrieval on them."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from threadkeep.core.documents import Passage
from threadkeep.core.errors import ProjectError, suggest
from threadkeep.core.records import Record
from threadkeep.core.tables import read_any_text, records
from threadkeep.core.text import storable
from threadkeep.documents.access import fold
from threadkeep.search import evaluation as routing
from threadkeep.search.evaluation import Share as Share

QUESTION_KEYS = ("query", "question", *routing.TEXT_KEYS)
SOURCE_KEYS = ("sources", "source", "relevant")
FIRST = 5
"""How many passages of each search count."""

Search = Callable[[str, list[tuple[str, str]]], Awaitable[list[Passage]]]
"""Takes a question and the exchanges before it."""


@dataclass(frozen=True, slots=True)
class Source:
    """A file that answers a question, and perhaps the place in it."""

    label: str
    files: frozenset[tuple[str, str]]
    """The collection and path of each file that the label can mean."""
    place: str

    def has(self, passage: Passage) -> bool:
        is_there = not self.place or re.search(rf"(?<!\w){re.escape(self.place)}(?!\w)", fold(passage.place))
        return (passage.collection, passage.path) in self.files and bool(is_there)


@dataclass(frozen=True, slots=True)
class Question:
    """A question, the conversation before it, and its sources. It has none if nothing should be found."""

    text: str
    earlier: list[tuple[str, str]]
    sources: list[Source]
    line: int


def has_sources(file: Path) -> bool:
    """Whether the file's questions are labelled with sources, and not with agents."""
    try:
        return bool(next(_rows(file, warn=False))[1].keys() & SOURCE_KEYS)
    except (ProjectError, StopIteration):
        return False


def read_questions(file: Path, paths: Mapping[str, Iterable[str]]) -> list[Question]:
    """`paths` has those of each collection. A label may leave out the collection, the folders and the suffix."""
    known: dict[str, set[tuple[str, str]]] = {}
    for name in paths:
        for path in paths[name]:
            steps = fold(f"{name}/{path}").split("/")
            for label in ("/".join(steps[start:]) for start in range(len(steps))):
                for form in (label, label.rpartition(".")[0]):
                    known.setdefault(form, set()).add((name, path))
    for name in paths:  # A whole path means that file, also if one in a subfolder has the same name.
        for path in paths[name]:
            known[fold(path)] = {each for each in known[fold(path)] if fold(each[1]) == fold(path)}

    questions: list[Question] = []
    dialogues: dict[str, list[tuple[str, str]]] = {}
    try:
        for line, row in _rows(file):
            *earlier, (text, answer) = _exchanges(row, line)
            if dialogue := next((str(row[key]) for key in routing.DIALOGUE_KEYS if row.get(key)), ""):
                earlier = dialogues.get(dialogue, []) + earlier
                dialogues[dialogue] = [*earlier, (text, answer)]
            questions.append(Question(text, earlier, [_source(each, known, line) for each in _labels(row, line)], line))
    except ProjectError as error:
        raise ProjectError(error.problem, file=file, line=error.line) from None
    return questions


def _rows(file: Path, *, warn: bool = True) -> Iterator[tuple[int, dict[str, Any]]]:
    text = read_any_text(file, warn=warn)
    return (
        routing.json_records(text) if routing.is_json(file, text) else records(text, [QUESTION_KEYS, SOURCE_KEYS], file)
    )


def _exchanges(row: dict[str, Any], line: int) -> list[tuple[str, str]]:
    """The row's messages with their answers. Of `turns`, one whose `speaker` is not `user` is an answer."""
    exchanges: list[tuple[str, str]] = []
    turns = row.get("turns", [row])
    for turn in (routing.fields(each, line) for each in (turns if isinstance(turns, list) else ())):
        text = next((turn[key] for key in QUESTION_KEYS if key in turn), None)
        if not isinstance(text, str) or not text.strip():
            raise ProjectError('"query" must be a text that is not empty.', line=line)
        if str(turn.get("speaker", "user")).lower() == "user":
            exchanges.append((storable(text), storable(str(turn.get("answer") or ""))))
        elif exchanges:
            exchanges[-1] = exchanges[-1][0], storable(text)
    if not exchanges:
        raise ProjectError('"turns" must be a list with a message of the user in it.', line=line)
    return exchanges


def _labels(row: dict[str, Any], line: int) -> list[str]:
    value = next((row[key] or [] for key in SOURCE_KEYS if key in row), None)
    labels = re.split(r"[;|\n]", value) if isinstance(value, str) else value
    if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
        raise ProjectError('"sources" must be there: paths, or empty for a question that nothing answers.', line=line)
    return [label.strip() for label in labels if label.strip().casefold() not in routing.REFUSALS]


def _source(label: str, known: Mapping[str, set[tuple[str, str]]], line: int) -> Source:
    path, place = fold(label).removeprefix("./"), ""
    if path not in known and "#" in path:
        path, _, place = (each.strip() for each in path.rpartition("#"))
    if not path or path not in known:
        raise ProjectError(f"there is no document {label[:100]!r}.{suggest(path, known)}", line=line)
    return Source(label, frozenset(known[path]), place.replace("page=", "page "))


class Miss(Record):
    """A question with a source that was not found, or one with none for which something was."""

    line: int
    query: str
    missing: list[str]
    got: list[str]


class Report(Record):
    """The result of an evaluation."""

    accuracy: float = Field(description="The mean of all questions' recall. A question with no source counts 0 or 1.")
    recall: float = Field(description="The mean share of a question's sources that are in the first five passages.")
    found: Share = Field(description="The questions with a source in the first five passages.")
    first: Share = Field(description="The questions whose first passage is from a source.")
    right_refusals: Share = Field(description="Of the questions that nothing answers.")
    mistakes: list[Miss]


async def evaluate(questions: Iterable[Question], search: Search) -> Report:
    found, first, refusals, recalled, mistakes = Share(), Share(), Share(), 0.0, []
    for question in questions:
        passages = (await search(question.text, question.earlier))[:FIRST]
        missing = [source.label for source in question.sources if not any(map(source.has, passages))]
        if question.sources:
            recalled += 1 - len(missing) / len(question.sources)
            found.add(len(missing) < len(question.sources))
            first.add(any(source.has(passage) for source in question.sources for passage in passages[:1]))
        else:
            refusals.add(not passages)
        if missing or (passages and not question.sources):
            got = [f"{each.path}#{each.place}" if each.place else each.path for each in passages]
            mistakes.append(Miss(line=question.line, query=question.text, missing=missing, got=got))
    return Report(
        accuracy=(recalled + refusals.count) / max(1, found.of + refusals.of),
        recall=recalled / max(1, found.of),
        found=found,
        first=first,
        right_refusals=refusals,
        mistakes=mistakes,
    )
