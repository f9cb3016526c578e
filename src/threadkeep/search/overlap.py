"""Finds agents that take each other's requests."""

from collections import defaultdict

import numpy as np

from threadkeep.search.index import Index
from threadkeep.search.records import Overlap

ALIKE = 0.5
VERY_ALIKE = 0.75
THE_SAME = 0.92


def find_overlaps(index: Index) -> list[Overlap]:
    """Each text is taken out of its agent and offered to all of them. The worst pair comes first."""
    overlaps = []
    for agent, entry in enumerate(index.entries):
        for other, texts in _taken(index, agent).items():
            # One stray text is chance, unless it is nearly what the other agent says.
            if len(texts) >= max(2, len(index.texts[agent]) / 5) or max(texts)[0] >= VERY_ALIKE:
                worst_first = tuple(text for _, text in sorted(texts, reverse=True))
                overlaps.append(Overlap(entry.name, index.entries[other].name, worst_first))
    return sorted(overlaps, key=lambda overlap: -len(overlap.texts))


def _taken(index: Index, agent: int) -> dict[int, list[tuple[float, str]]]:
    """By the agent that takes them, this agent's texts and how like the nearest text of the taker each one is."""
    own, _, familiarity = index.profile(agent)
    likeness = own @ index.centres.T * index.lift
    likeness[:, agent] = -np.inf
    taken = defaultdict(list)
    for row, other in enumerate(np.argmax(likeness, axis=1)):
        is_name = row == 0 and len(own) > 1
        if is_name or other == agent:
            continue
        nearest = float((index.profile(other)[0] @ own[row]).max())
        if nearest >= THE_SAME or (nearest >= ALIKE and likeness[row, other] > familiarity[row] * index.lift[agent]):
            taken[other].append((nearest, index.texts[agent][row]))
    return taken
