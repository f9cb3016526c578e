"""Wiring a project's workflows to the doors and the store."""

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from threadkeep.app.base import DoorsBase
from threadkeep.app.checks import Finding
from threadkeep.app.project import Project

if TYPE_CHECKING:
    from threadkeep.app import App


class WorkflowDoors(DoorsBase):
    pass


class Workflows:
    def __init__(self, app: "App") -> None:
        """Called by `App.load`, before the store is open."""

    async def start(self, stack: AsyncExitStack, *, serving: bool) -> None:
        """Called once the doors work. What it pushes on the stack is closed before the runs are drained."""


def find_problems(project: Project) -> list[Finding]:
    return []
