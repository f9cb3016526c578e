"""`threadkeep search`."""

import asyncio
import json
from dataclasses import asdict
from typing import Any

import click

from threadkeep.app import App, routing
from threadkeep.core.errors import InvalidInput
from threadkeep.core.text import storable

SHOWN = 5


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--explain", is_flag=True, help="Show the agents that were weighed, and the texts behind each.")
@click.option("--user", help="Search only the agents that this user may use.")
@click.option("--conversation", metavar="ID", help="Search as the next message in this conversation of the user's.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def search(query: tuple[str, ...], explain: bool, user: str | None, conversation: str | None, as_json: bool) -> None:
    """Show which agents match a request. No agent runs."""
    if conversation and not user:
        raise click.UsageError("--conversation needs --user, the conversation's owner.")
    if not (text := storable(" ".join(query)).strip()):
        raise InvalidInput("The query is empty.")
    app = App.load(mode="command")
    found = asyncio.run(_explain(app, text, user, conversation))
    if as_json:
        click.echo(json.dumps(_as_data(found, explain), indent=2, ensure_ascii=False))
        return
    _print_decision(found, app.project.settings.search.fallback)
    if explain:
        _print_reasons(found)


async def _explain(app: App, text: str, user_id: str | None, conversation: str | None) -> routing.Explanation:
    user = last_agent = None
    if user_id:
        async with app:
            if conversation:
                last_agent = (await app.get_conversation(conversation, user=user_id)).last_agent
            user = await app.users.get(user_id)
    return await routing.explain(app.project, text, user, last_agent)


def _as_data(found: routing.Explanation, explain: bool) -> dict[str, Any]:
    decision = found.decision
    matches = decision.matches if decision.routed_by == "search" else []
    data: dict[str, Any] = {"matches": [match.model_dump() for match in matches], "tied": decision.tied}
    if explain:
        data |= {"agent": decision.agent, "routed_by": decision.routed_by, "reason": found.reason}
        data["candidates"] = [asdict(candidate) for candidate in found.candidates]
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
    line = " ".join(text.split())
    return line if len(line) <= 90 else f"{line[:87]}..."
