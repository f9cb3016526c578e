"""Finds agents that take each other's requests."""

from collections import defaultdict

import numpy as np

from threadkeep.search.index import Index
from threadkeep.search.records import Overlap

ALIKE = 0.55
NEARLY_THE_SAME = 0.75


def find_overlaps(index: Index) -> list[Overlap]:
    """Each text is taken out of its agent and offered to all of them. The worst pair comes first.

    One stray text is chance, unless it is nearly what the other agent says.
    """
    overlaps = []
    for agent, entry in enumerate(index.entries):
        own, _, familiarity = index.profile(agent)
        likeness = own @ index.centres.T
        likeness[:, agent] = 0
        taken: dict[int, list[tuple[float, str]]] = defaultdict(list)
        for row, other in enumerate(np.argmax(likeness * index.lift, axis=1)):
            alike = float(likeness[row, other])
            is_name = row == 0 and len(own) > 1
            if not is_name and alike >= ALIKE and alike * index.lift[other] > familiarity[row] * index.lift[agent]:
                taken[other].append((alike, index.texts[agent][row]))
        for other, texts in taken.items():
            if len(texts) >= max(2, len(own) / 5) or max(texts)[0] >= NEARLY_THE_SAME:
                worst_first = tuple(text for _, text in sorted(texts, reverse=True))
                overlaps.append(Overlap(entry.name, index.entries[other].name, worst_first))
    return sorted(overlaps, key=lambda overlap: -len(overlap.texts))
