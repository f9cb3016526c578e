"""Picks an agent for a request, locally and with no language model."""

from threadkeep.search.records import Decision, Entry
from threadkeep.search.router import Router

__all__ = ["Decision", "Entry", "Router"]
