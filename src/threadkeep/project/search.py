"""The search index of a project's agents: opening it, explaining and measuring its choices, and finding overlaps."""

import logging
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from threadkeep.core.cues import NO_CUES, Cues
from threadkeep.core.errors import ThreadkeepError, Unavailable
from threadkeep.core.records import User
from threadkeep.core.settings import PROJECT_FILE
from threadkeep.project.checks import Finding
from threadkeep.project.examples import find_unused, read_examples
from threadkeep.project.loading import Project
from threadkeep.search import AgentTexts, Decision, Router
from threadkeep.search import Explanation as Explanation
from threadkeep.search.evaluation import Labelled, Route, evaluate, read_labels
from threadkeep.search.evaluation import Report as Report
from threadkeep.store.database import sqlite_file
from threadkeep.store.read_only import open_read_only

log = logging.getLogger("threadkeep.search")

MOST_OVERLAPS = 20
Progress = Callable[[list[list[Labelled]]], Iterable[list[Labelled]]]


def open_router(project: Project) -> Router:
    agents = [listing.agent for listing in project.catalogue.listings.values()]
    more = read_examples(project)
    entries = [
        AgentTexts(agent.name, agent.description, (*agent.examples, *more[agent.name]), agent.documents)
        for agent in agents
        if agent.searchable
    ]
    settings, cache = project.settings, project.state_folder / "index"
    return Router(entries, settings.search, root=project.root, cache=cache, languages=settings.languages)


@asynccontextmanager
async def reading_stored_examples(project: Project, router: Router) -> AsyncIterator[None]:
    """Has the router use the database's examples, for a command that neither makes nor changes a database.

    One that cannot be reached is logged and passed over, so that the command still works where there is none.
    """
    settings = project.settings
    async with AsyncExitStack() as stack:
        if (file := sqlite_file(settings.database, project.root)) is None or file.is_file():
            try:
                store = await stack.enter_async_context(
                    open_read_only(settings.database, project.root, settings.limits)
                )
                if examples := await store.examples():
                    router.learn_from(examples)
            except Unavailable as error:
                log.warning("Stored examples are left out. %s", error.message)
        yield


def document_groups(project: Project, user: User | None) -> Collection[str]:
    """The groups by which a user reads documents. With no user, those that may read every file."""
    rules = [rule for each in project.settings.documents.values() for rule in each.groups.values()]
    return user.groups if user else {group for rule in rules for group in rule}


async def explain(
    project: Project,
    router: Router,
    message: str,
    among: frozenset[str],
    last_agent: str | None,
    user: User | None,
    cues: Cues = NO_CUES,
) -> Explanation:
    """Where a turn would send a message, and why."""
    found = await router.explain(
        message,
        among=among,
        last_agent=last_agent,
        cues=cues,
        user=user.id if user else "",
        groups=document_groups(project, user),
    )
    fallback = project.settings.search.fallback
    return replace(found, decision=project.catalogue.with_fallback(found.decision, among, fallback))


async def evaluate_file(
    project: Project, router: Router, file: Path, user: User | None, progress: Progress = iter
) -> Report:
    dialogues = read_labels(file, project.catalogue.listings)
    await router.start()
    return await evaluate(progress(dialogues), route_with(project, router, user))


def route_with(project: Project, router: Router, user: User | None, asker: str = "") -> Route:
    """Routes a message as a turn of this user's would. `asker` is whose share of search's threads it takes."""
    among, groups = project.catalogue.among(user), document_groups(project, user)

    async def route(message: str, last_agent: str | None, cues: Cues) -> Decision:
        found = await router.route(message, among=among, last_agent=last_agent, cues=cues, user=asker, groups=groups)
        return project.catalogue.with_fallback(found, among, project.settings.search.fallback)

    return route


async def find_problems(project: Project) -> list[Finding]:
    if not project.catalogue.listings:
        return []
    try:
        async with aclosing(open_router(project)) as router:
            overlaps = await router.overlaps()
    except ThreadkeepError as error:
        return [Finding("error", error.message, PROJECT_FILE)]
    counts = {agent: len(texts) for agent, texts in read_examples(project).items()}
    findings = find_unused(project, counts, stored=False)
    for overlap in overlaps[:MOST_OVERLAPS]:
        agent = project.catalogue.listings[overlap.agent].agent
        findings.append(Finding("warning", str(overlap), project.package.shown(agent.file), agent.line))
    if len(overlaps) > MOST_OVERLAPS:
        findings.append(Finding("warning", f"{len(overlaps) - MOST_OVERLAPS} more pairs of agents overlap less."))
    return findings
