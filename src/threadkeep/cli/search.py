"""`threadkeep search`: shows which agents match a request, and why."""

from typing import TYPE_CHECKING, Any

import click

from threadkeep.cli import common
from threadkeep.cli.printing import echo_json, one_line, plain
from threadkeep.core import assistants
from threadkeep.core.cues import NO_CUES
from threadkeep.core.errors import InvalidInput
from threadkeep.core.records import Match, Part, SearchResult
from threadkeep.core.text import storable

if TYPE_CHECKING:
    from threadkeep.project.search import Explanation

SHOWN = 5


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--explain", is_flag=True, help="Show the agents that were weighed, and the texts behind each.")
@click.option("--conversation", metavar="ID", help="Search as the next message in this conversation.")
@common.json_option
@common.api_options
@common.run_async
async def search(query: tuple[str, ...], explain: bool, conversation: str | None, as_json: bool, **server: Any) -> None:
    """Show which agents match a request. No agent runs.

    In a project's folder, all agents are searched, unless --user or --conversation limits them to one user's.
    """
    if server["url"] and explain:
        raise click.UsageError("--explain reads the project's folder, so it cannot go with --url or THREADKEEP_URL.")
    with common.refusals(as_json):
        if not (text := storable(common.read_words(query)).strip()):
            raise InvalidInput("The query is empty.")
        if server["url"] or (conversation and as_json and not explain):
            with common.prints_aside():
                async with common.open_api(mode="command", **server) as api:
                    result = await assistants.search(api, text, conversation)
            if as_json:
                echo_json(result)
            else:
                _print_result(result)
        else:
            await _search_folder(text, server["user"], conversation, explain=explain, as_json=as_json)


async def _search_folder(
    text: str, user: str | None, conversation: str | None, *, explain: bool, as_json: bool
) -> None:
    from threadkeep.project import search
    from threadkeep.project.documents import router_of

    with common.prints_aside():
        app, caller, last_agent, cues = common.open_app(), None, None, NO_CUES
        if user or conversation:
            async with app:
                caller = await app.users.find(user or common.LOCAL_USER)
                last_agent, cues = await app.agents.search_context(conversation or None, user=caller)
        async with router_of(app.project) as router:
            found = await search.explain(
                app.project, router, text, app.project.catalogue.among(caller), last_agent, caller, cues
            )
    if as_json:
        echo_json(_as_data(found, last_agent, explain))
        return
    _print_decision(found)
    if explain:
        _print_reasons(found)


def _as_data(found: "Explanation", last_agent: str | None, explain: bool) -> dict[str, Any]:
    decision = found.decision
    matches = decision.matches if decision.routed_by == "search" else []
    data = assistants.of_search(SearchResult(matches=matches, tied=decision.tied, parts=decision.parts), last_agent)
    if explain:
        data |= {
            "agent": decision.agent,
            "routed_by": decision.routed_by,
            "reason": found.reason,
            "candidates": found.candidates,
        }
    return data


def _print_decision(found: "Explanation") -> None:
    decision = found.decision
    if decision.routed_by == "follow_up":
        click.echo(f"Nothing new matches, so {decision.agent} would answer again.")
    elif decision.routed_by != "search":
        nearest = f" Nearest: {', '.join(match.agent for match in decision.matches)}." if decision.matches else ""
        fallback = f" The fallback agent is {decision.agent}." if decision.agent else ""
        click.echo(f"No agent matches.{nearest}{fallback}")
    else:
        _print_matches(decision.matches, decision.tied)
    _print_parts(decision.parts)


def _print_result(result: assistants.Result) -> None:
    if result["matches"]:
        _print_matches([Match(**match) for match in result["matches"]], result["tied"])
    elif last_agent := result["last_agent"]:
        click.echo(f"Nothing new matches, so {plain(last_agent)} would answer again.")
    else:
        click.echo("No agent matches.")
    _print_parts([Part(**part) for part in result.get("parts", ())])


def _print_parts(parts: list[Part]) -> None:
    if parts:
        click.echo(f"It has {len(parts)} requests:")
    for part in parts:
        agent = f"{plain(part.agent)}{' (unsure)' if part.doubtful else ''}" if part.agent else "no agent"
        click.echo(f"  {agent}: {one_line(part.text, 90)}")


def _print_matches(matches: list[Match], tied: bool) -> None:
    width = max(len(match.agent) for match in matches)
    for match in matches:
        name = click.style(plain(match.agent).ljust(width), bold=True)
        click.echo(f"{match.score:.2f}  {name}  {one_line(match.description, 90)}")
    if tied:
        click.echo("The first two are nearly tied.")


def _print_reasons(found: "Explanation") -> None:
    click.echo(f"\n{found.reason}")
    for each in found.candidates[:SHOWN]:
        name = click.style(each.agent, bold=True)
        click.echo(f"\n{name}: score {each.score:.2f}, closeness {each.closeness:.2f} (needs {each.needed:.2f})")
        for example in each.examples:
            click.echo(f"  {one_line(example, 90)}")
