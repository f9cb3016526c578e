"""Scores agents for a request by kernel ridge regression over the nearest agents' texts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from threadkeep.search.encoder import Encoder
from threadkeep.search.records import Entry
from threadkeep.search.vectors import encode_all

GENERIC = (
    "yes|no|ok|yes please|no thanks|thanks|maybe|hmm|x|why?|the second one|the first one|7pm works|make it shorter|"
    "tell me more|that's all|sounds good|what else?|how much is it?|tomorrow|2|John Smith|what is the capital of Peru?"
).split("|")


class Index:
    def __init__(self, entries: Sequence[Entry], encoder: Encoder, cache: Path) -> None:
        self.entries, self.encoder = entries, encoder
        texts = [[entry.description or entry.name, *entry.examples] for entry in entries] + [GENERIC]
        vectors = encode_all([text for group in texts for text in group], encoder, cache)
        self.groups = np.split(vectors, np.cumsum([len(group) for group in texts])[:-1])
        self.centres = np.array([group.mean(0) / np.linalg.norm(group.mean(0)) for group in self.groups])

    def rank(self, text: str, among: frozenset[str] | None) -> tuple[list[tuple[Entry, float]], float]:
        query = self.encoder.encode(text)
        order = np.argsort(-(self.centres[:-1] @ query))
        near = [i for i in order if among is None or self.entries[i].name in among][:10]
        groups = [self.groups[i] for i in [*near, -1]]
        rows = np.concatenate(groups)
        kernel = np.exp(2 * (rows @ rows.T - 1)) + 0.1 * np.eye(len(rows))
        weights = np.linalg.solve(kernel, np.exp(2 * (rows @ query - 1)))
        scores = np.add.reduceat(weights, np.cumsum([0, *map(len, groups)])[:-1])
        ranked = [(self.entries[i], float(score)) for i, score in zip(near, scores, strict=False)]
        return sorted(ranked, key=lambda pair: -pair[1]), float(scores[-1])
