"""Picks an agent for a request, locally and with no language model."""

from threadkeep.search.records import Candidate, Decision, Entry, Explanation, Overlap
from threadkeep.search.router import Router

__all__ = ["Candidate", "Decision", "Entry", "Explanation", "Overlap", "Router"]
