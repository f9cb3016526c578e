"""Measures routing against labelled requests and dialogues."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable

from pydantic import Field

from threadkeep.core.records import Record
from threadkeep.search.labels import Labelled
from threadkeep.search.records import Decision

Route = Callable[[str, str | None], Awaitable[Decision]]
"""Takes a message and the agent that answered last."""


class Share(Record):
    count: int = 0
    of: int = 0

    def add(self, counts: bool) -> None:
        self.count += counts
        self.of += 1


class Mistake(Record):
    line: int
    query: str
    expected: str | None
    got: str | None


class Confusion(Record):
    expected: str
    got: str
    count: int


class Report(Record):
    accuracy: float = Field(default=0, description="From 0 to 1.")
    right: Share = Field(default_factory=Share)
    wrong_refusals: Share = Field(default_factory=Share, description="Of the turns that have an agent.")
    right_refusals: Share = Field(default_factory=Share, description="Of the turns that should match nothing.")
    right_switches: Share = Field(default_factory=Share, description="Of the turns that change agent.")
    right_stays: Share = Field(default_factory=Share, description="Of the turns that keep their agent.")
    confused: list[Confusion] = Field(default_factory=list, description="The most frequent first.")
    mistakes: list[Mistake] = Field(default_factory=list)


async def evaluate(dialogues: Iterable[list[Labelled]], route: Route, *, fallback: str | None = None) -> Report:
    """Each turn is routed from the router's own last decision, so a mistake costs what it would in a conversation."""
    report = Report()
    for dialogue in dialogues:
        last = last_expected = None
        for turn in dialogue:
            decision = await route(turn.text, last)
            last = decision.agent or fallback
            if turn.agent is None:
                right = decision.routed_by != "search"
                report.right_refusals.add(right)
            else:
                right = last == turn.agent
                report.wrong_refusals.add(decision.agent is None and not right)
                if last_expected:
                    (report.right_stays if turn.agent == last_expected else report.right_switches).add(right)
                last_expected = turn.agent
            report.right.add(right)
            if not right:
                mistake = Mistake(line=turn.line, query=turn.text, expected=turn.agent, got=decision.agent)
                report.mistakes.append(mistake)
    pairs = Counter((each.expected, each.got) for each in report.mistakes if each.expected and each.got)
    report.confused = [Confusion(expected=pair[0], got=pair[1], count=count) for pair, count in pairs.most_common()]
    report.accuracy = report.right.count / max(1, report.right.of)
    return report
