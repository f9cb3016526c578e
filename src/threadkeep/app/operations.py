"""Wiring what operators need: telemetry, usage and retention."""

from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadkeep.app import App


class Operations:
    def __init__(self, app: "App") -> None:
        """Called by `App.load`, before the store is open."""

    async def start(self, stack: AsyncExitStack, *, serving: bool) -> None:
        """Called once the doors work."""
