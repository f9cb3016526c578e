"""Kernel ridge regression: shares a query out among some of an index's texts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from threadkeep.search.encoder import Floats, Packed, Vectors, unpack

Places = NDArray[np.intp]

SHARPNESS = 2.5
SPELLING_WEIGHTS = {"english": 0.35, "multilingual": 0.15}
"""By the kind of encoder. A request in another language shares few words with the texts that it means."""
RIDGE = 0.1
MOST_COMPARED_AHEAD = 3000
"""Up to this many texts are compared with each other once, in at most 60 MB, which halves the time of a solve."""


class Solution(NamedTuple):
    """Each has a number for each of the chosen texts."""

    weights: Floats
    """Those that best rebuild the query from the texts."""
    spelling: Floats
    nearness: Floats
    """The likeness to the query in meaning and in `spelling`, as one number."""


class Ridge:
    """The regression over `rows`, of which the first `stock` are stock texts."""

    def __init__(self, rows: Packed, stock: int, encoder_kind: str) -> None:
        self._rows, self._spelling_weight = rows, SPELLING_WEIGHTS[encoder_kind]
        self._ahead: tuple[Vectors, Floats, Floats] | None = None
        if len(rows) <= MOST_COMPARED_AHEAD:
            vectors = unpack(rows)
            alike, kernel = self._compare(vectors)
            self._ahead = vectors, alike[:stock].copy(), kernel

    def solve(self, query: Vectors, own: Places, stock: Places, limits: NDArray[np.float64]) -> Solution:
        """Over agents' own texts and then stock texts. One of these gets no weight if it is too like one of those."""
        chosen = np.concatenate([own, stock])
        if self._ahead:
            every, stock_alike, kernel = self._ahead
            vectors = Vectors(every.meaning.take(chosen, axis=0), every.spelling.take(chosen, axis=0))
            stock_alike, kernel = _block(stock_alike, stock, own), _block(kernel, chosen, chosen)
        else:
            vectors = unpack(self._rows[chosen])
            alike, kernel = self._compare(vectors)
            stock_alike = alike[len(own) :, : len(own)]
        noise = np.full(len(chosen), RIDGE, dtype=np.float32)
        noise[len(own) :][stock_alike.max(axis=1) >= limits] = 1e6
        kernel.flat[:: len(chosen) + 1] += noise
        meaning, spelling = vectors.meaning @ query.meaning, vectors.spelling @ query.spelling
        nearness = self._kernel(meaning, spelling)
        return Solution(np.linalg.solve(kernel, nearness).astype(np.float32), spelling, nearness)

    def _compare(self, vectors: Vectors) -> tuple[Floats, Floats]:
        """For each pair of texts, the likeness of their meanings, and the kernel."""
        alike = vectors.meaning @ vectors.meaning.T
        return alike, self._kernel(alike, vectors.spelling @ vectors.spelling.T)

    def _kernel(self, meaning: Floats, spelling: Floats) -> Floats:
        kernel: Floats = np.exp(SHARPNESS * (meaning - 1)) + self._spelling_weight * spelling
        return kernel


def _block(matrix: Floats, rows: Places, columns: Places) -> Floats:
    """The same as `matrix[np.ix_(rows, columns)]`, in less time."""
    block: Floats = matrix.take(rows[:, None] * matrix.shape[1] + columns)
    return block
