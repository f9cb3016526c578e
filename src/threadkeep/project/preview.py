"""What one more example would change: for its own text, and on the project's file of labelled requests."""

import asyncio
from itertools import accumulate

from threadkeep.core.cues import NO_CUES, Cues
from threadkeep.core.errors import ProjectError
from threadkeep.core.feedback import ChangedRequest, EvalChange, ExamplePreview, one_line
from threadkeep.project.loading import Project
from threadkeep.project.search import route_with
from threadkeep.search import Decision, Router
from threadkeep.search.evaluation import Labelled, Report, evaluate, read_labels
from threadkeep.search.router import ReadTexts

MOST_REQUESTS = 2000
"""An author waits for the preview, so no more of a long file are tried."""

Measured = tuple[Report, list[str | None]]
"""A report, and the agent that each request went to."""


class Previewer:
    """Makes one preview at a time, and remembers the file's vectors and how it does without the example."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._one_at_a_time = asyncio.Lock()
        self._baseline: tuple[tuple[str | None, list[list[Labelled]]], Measured] | None = None
        self._read: ReadTexts = {}

    async def preview(self, router: Router, agent: str, text: str, author: str) -> ExamplePreview:
        async with self._one_at_a_time:
            try:
                return await self._preview(router, agent, text, author)
            finally:  # Only the file's texts are kept. The example's may be a user's words.
                kept = {turn.text for dialogue in self._baseline[0][1] for turn in dialogue} if self._baseline else ()
                self._read = {key: query for key, query in self._read.items() if key[0] in kept}

    async def _preview(self, router: Router, agent: str, text: str, author: str) -> ExamplePreview:
        version, now, then = await router.trial(agent, text, self._read)
        own = [(await route_with(self._project, each, None, author)(text, None, NO_CUES)).agent for each in (now, then)]
        preview = ExamplePreview(before=own[0], after=own[1], eval=None)
        if not (name := self._project.settings.search.eval):
            return preview
        try:
            labelled = await asyncio.to_thread(read_labels, self._project.root / name, self._project.catalogue.listings)
        except ProjectError as error:
            preview.problem = ProjectError(error.problem, file=name, line=error.line).message
            return preview
        totals = list(accumulate(map(len, labelled)))
        dialogues = [each for each, total in zip(labelled, totals, strict=True) if total <= MOST_REQUESTS]
        if not self._baseline or self._baseline[0] != (version, dialogues):
            self._baseline = (version, dialogues), await self._measure(now, dialogues, author)
        after = await self._measure(then, dialogues, author)
        preview.eval = _change(name, dialogues, totals[-1], self._baseline[1], after, text)
        return preview

    async def _measure(self, router: Router, dialogues: list[list[Labelled]], author: str) -> Measured:
        route, agents = route_with(self._project, router, None, author), []

        async def noting(message: str, last_agent: str | None, cues: Cues) -> Decision:
            decision = await route(message, last_agent, cues)
            agents.append(None if decision.routed_by == "fallback" else decision.agent)
            return decision

        return await evaluate(dialogues, noting), agents


def _change(
    file: str, dialogues: list[list[Labelled]], in_file: int, before: Measured, after: Measured, text: str
) -> EvalChange:
    turns = [turn for dialogue in dialogues for turn in dialogue]
    was_wrong, is_wrong = ({(each.line, each.query) for each in report.mistakes} for report, _ in (before, after))

    def requests(wanted: set[tuple[int, str]]) -> list[ChangedRequest]:
        return [
            ChangedRequest(line=turn.line, query=turn.text, expected=turn.agent, before=old, after=new)
            for turn, old, new in zip(turns, before[1], after[1], strict=True)
            if (turn.line, turn.text) in wanted
        ]

    return EvalChange(
        file=file,
        total=len(turns),
        left_out=in_file - len(turns),
        right_before=before[0].right.count,
        right_after=after[0].right.count,
        fixed=requests(was_wrong - is_wrong),
        broken=requests(is_wrong - was_wrong),
        has_text=any(one_line(turn.text).casefold() == text.casefold() for turn in turns),
    )
