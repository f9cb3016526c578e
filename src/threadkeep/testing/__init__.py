"""Test agents with no server, no key and no plugin."""

from threadkeep.testing.chat import Chat, TurnFailed
from threadkeep.testing.model import Request, ScriptedModel, call

__all__ = ["Chat", "Request", "ScriptedModel", "TurnFailed", "call"]
