"""Small projects on disk, for tests."""

import textwrap
from pathlib import Path

import yaml

from threadkeep import App

NAMES = """
class Shared(Names):
    n: int = Field(default=0, description="A counter")
    customer: str | None = Field(default=None, description="Who is being served")
    notes: list[str] = Field(default_factory=list, description="What agents noted")
    anything: Any = Field(default=None, description="Any JSON")
"""

_IMPORTS = """\
import asyncio, time
from datetime import date
from pathlib import Path
from typing import Any, Literal
from pydantic import BaseModel
from threadkeep import Failure, Field, History, Names, Outcome, Run, ToolError, agent, tool
"""

_PROBE = '''\
"""Lets a test see into agents and hold them, in this process or a server's."""
import asyncio
from pathlib import Path

ROOT = Path(__file__).parent.parent

def note(text):
    with (ROOT / "notes.log").open("a") as file:
        file.write(f"{text}\\n")

async def gate(name):
    note(f"at {name}")
    while not (ROOT / f"{name}.open").exists():
        await asyncio.sleep(0.01)
'''


class ProjectFolder:
    """A project whose package is `desk`. Its agents get the usual imports, `Shared`, `note` and `gate`."""

    def __init__(self, root: Path, database: str):
        self.root = root
        self.settings = {"package": "desk", "names": "desk.names:Shared"} | ({"database": database} if database else {})
        self.file("desk/__init__.py", "")
        self.file("desk/probe.py", _PROBE)
        self.names(NAMES)
        self.configure()

    def file(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(textwrap.dedent(text), encoding="utf-8")
        return self

    def names(self, code):
        return self.file("desk/names.py", _IMPORTS + textwrap.dedent(code))

    def agents(self, code, file="main.py"):
        own = "from desk.names import *\nfrom desk.probe import gate, note\n"
        return self.file(f"desk/agents/{file}", _IMPORTS + own + textwrap.dedent(code))

    def configure(self, **settings):
        self.settings |= settings
        return self.file("threadkeep.yaml", yaml.safe_dump(self.settings, sort_keys=False))

    def load(self, **options):
        """Use as `async with project.load() as app`. A second one is a second server on the same database."""
        return App.load(self.root, **options)

    @property
    def notes(self):
        log = self.root / "notes.log"
        return log.read_text().splitlines() if log.exists() else []

    def open_gate(self, name):
        (self.root / f"{name}.open").touch()
