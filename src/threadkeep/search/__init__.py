"""Picks an agent for a request, locally and with no language model."""

from threadkeep.search.records import AgentTexts, Candidate, Decision, Explanation, Overlap
from threadkeep.search.router import Router

__all__ = ["AgentTexts", "Candidate", "Decision", "Explanation", "Overlap", "Router"]
