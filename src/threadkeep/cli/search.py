"""`threadkeep search`."""

from typing import Any

import click

from threadkeep.app import App, routing
from threadkeep.cli.common import LOCAL_USER, echo_json, json_option, open_app, plain, run_async
from threadkeep.core.errors import InvalidInput, NotFound
from threadkeep.core.records import User
from threadkeep.core.text import storable

SHOWN = 5


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--explain", is_flag=True, help="Show the agents that were weighed, and the texts behind each.")
@click.option("--user", help="Search only the agents that this user may use, not all.")
@click.option("--conversation", metavar="ID", help="Search as the next message in this conversation.")
@json_option
@run_async
async def search(
    query: tuple[str, ...], explain: bool, user: str | None, conversation: str | None, as_json: bool
) -> None:
    """Show which agents match a request. No agent runs."""
    if not (text := storable(" ".join(query)).strip()):
        raise InvalidInput("The query is empty.")
    app, caller, last_agent = open_app(), None, None
    if user or conversation:
        async with app:
            caller = await find_user(app, user or LOCAL_USER)
            if conversation:
                last_agent = (await app.get_conversation(conversation, user=caller)).last_agent
    found = await routing.explain(app.project, text, caller, last_agent)
    if as_json:
        echo_json(_as_data(found, explain))
        return
    _print_decision(found, app.project.settings.search.fallback)
    if explain:
        _print_reasons(found)


async def find_user(app: App, user_id: str) -> User:
    """As in the other commands, someone who is not listed is a user with no groups."""
    try:
        return await app.users.get(user_id)
    except NotFound:
        return User(user_id)


def _as_data(found: routing.Explanation, explain: bool) -> dict[str, Any]:
    decision = found.decision
    matches = decision.matches if decision.routed_by == "search" else []
    data: dict[str, Any] = {"matches": matches, "tied": decision.tied}
    if explain:
        data |= {
            "agent": decision.agent,
            "routed_by": decision.routed_by,
            "reason": found.reason,
            "candidates": found.candidates,
        }
    return data


def _print_decision(found: routing.Explanation, fallback: str | None) -> None:
    decision = found.decision
    if decision.routed_by == "follow_up":
        click.echo(f"Nothing new matches, so {decision.agent} would answer again.")
    elif decision.agent is None:
        nearest = f" Nearest: {', '.join(match.agent for match in decision.matches)}." if decision.matches else ""
        click.echo(f"No agent matches.{nearest}" + (f" The fallback agent is {fallback}." if fallback else ""))
    else:
        width = max(len(match.agent) for match in decision.matches)
        for match in decision.matches:
            name = click.style(match.agent.ljust(width), bold=True)
            click.echo(f"{match.score:.2f}  {name}  {_short(match.description)}")
        if decision.tied:
            click.echo("The first two are nearly tied.")


def _print_reasons(found: routing.Explanation) -> None:
    click.echo(f"\n{found.reason}")
    for each in found.candidates[:SHOWN]:
        name = click.style(each.agent, bold=True)
        click.echo(f"\n{name}: score {each.score:.2f}, closeness {each.closeness:.2f} (needs {each.needed:.2f})")
        for example in each.examples:
            click.echo(f"  {_short(example)}")


def _short(text: str) -> str:
    line = plain(" ".join(text.split()))
    return line if len(line) <= 90 else f"{line[:87]}..."
