"""What the commands share: opening the project or a server, common options, and printing."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import click

if TYPE_CHECKING:
    from threadkeep.app import App, Mode
    from threadkeep.core.doors import Doors

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

LOCAL_USER = "local"
"""Who a command acts as in the project's own folder, unless `--user` says otherwise."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
user_option = click.option("--user", help=f"Act as this user of the project.  [default: {LOCAL_USER}]")


def doors_options(command: F) -> F:
    """Adds `--url`, `--token` and `--user`, the arguments of `open_doors`."""
    url = click.option("--url", envvar="THREADKEEP_URL", show_envvar=True, help="Use this server, not the folder.")
    token = click.option("--token", envvar="THREADKEEP_TOKEN", show_envvar=True, help="Your token for the server.")
    return url(token(user_option(command)))


def run_async(command: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """Lets a command be an `async def`. It goes below click's decorators."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        return asyncio.run(command(*args, **kwargs))

    return run


def open_app(mode: "Mode" = "command") -> "App":
    """The current folder's app, for `async with`. A command that runs agents passes `embedded`."""
    from threadkeep.app import App

    return App.load(mode=mode)


@asynccontextmanager
async def open_doors(
    url: str | None, token: str | None, user: str | None, mode: "Mode" = "embedded"
) -> AsyncIterator["Doors"]:
    """The doors of the server at `url`, or else those of the current folder's project."""
    if not url:
        async with open_app(mode) as app:
            yield app.as_user(user or LOCAL_USER)
        return
    if user:
        raise click.UsageError("On a server the token says who you are, so --user cannot go with --url.")
    if not token:
        raise click.UsageError("A server needs --token or THREADKEEP_TOKEN. `threadkeep users add NAME` prints one.")
    import threadkeep

    async with threadkeep.Client(url, token) as client:
        yield client


_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Spells out the characters with which a text could steer the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def echo_json(value: Any) -> None:
    """Prints records, dataclasses and plain data as JSON."""
    from pydantic_core import to_jsonable_python

    text = json.dumps(to_jsonable_python(value), indent=2, ensure_ascii=False)
    click.echo(_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def echo_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints aligned columns, one line a row."""
    lines = [list(headings), *([" ".join(plain(str(cell)).split()) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        click.secho("  ".join(map(str.ljust, line, widths)).rstrip(), bold=number == 0 or None)
