"""The indexes that are worth trying for a flat model, and how they are built."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.classify.flat import Flat
from vistax.classify.model import batches
from vistax.classify.moments import ROWS_AT_ONCE, Moments
from vistax.indexes.embedding import HeldOutPoints, prunes
from vistax.indexes.folds import Folds, Without
from vistax.indexes.index import Index, InvertedFile
from vistax.indexes.inverted_file import build_inverted_file
from vistax.indexes.limits import MIN_CATEGORIES
from vistax.seeds import generator

RANKS = (16, 24, 32, 48, 64, 128)
RANKS_IN_CELLS = (32, 48, 64, 128, 256)
MIN_PROBABILITIES = (
    *(0.3, 0.1, 0.07, 0.05, 0.03, 0.02, 0.014, 0.01),
    *(0.007, 0.004, 2e-3, 1e-3, 3e-4, 1e-4, 1e-5),
)
CELLS_VISITED = (2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)
SHRINKAGE = 0.2  # of the covariance that an inverted file's axes come from


class Design(NamedTuple):
    strategy: str  # shortlist or inverted_file
    rank: int
    strongest: bool = False

    @property
    def limits(self) -> tuple[float, ...]:
        """Those that are tried, the fastest first."""
        return MIN_PROBABILITIES if self.strategy == "shortlist" else CELLS_VISITED

    def setting(self, limit: float) -> str:
        """As the column `setting` has it."""
        name = "least" if self.strategy == "shortlist" else "cells"
        return f"rank={self.rank}{' strongest' * self.strongest} {name}={limit:g}"


def designs(flat: Flat, vectors: Rows) -> list[Design]:
    """Those that share an embedding come together."""
    length, categories = flat.model.coef.shape
    if flat.is_reduced:
        ranks = {min(rank, length) for rank in RANKS_IN_CELLS}
        return [Design("inverted_file", rank) for rank in sorted(ranks)]
    return [
        Design("shortlist", rank, strongest)
        for strongest in (False, True)[: 1 + prunes(flat.engine, vectors)]
        for rank in RANKS
        if categories >= max(MIN_CATEGORIES, 3 * rank)
    ]


def build_indexes(
    wanted: list[Design], folds: Folds, without: Without, vectors: Rows, seed: int
) -> list[Index]:
    """From the training images that are outside the folds `without`."""
    if not wanted:
        return []
    if wanted[0].strategy == "inverted_file":
        return [*_inverted_files([design.rank for design in wanted], folds, without, seed)]
    rng = generator(seed, "embedding")
    points = HeldOutPoints(folds, without, folds.training.engine(), vectors, rng)
    embedding, widest = lru_cache(1)(points.embedding), len(points.axes.offset)
    # Picked from many more principal axes, a few discriminant ones would fit the noise.
    return [embedding(min(2 * d.rank, widest), d.strongest).shortlist(d.rank) for d in wanted]


def _inverted_files(
    ranks: list[int], folds: Folds, without: Without, seed: int
) -> list[InvertedFile]:
    """The axes are discriminants within those of the flat model, whichever classifier it is."""
    model = folds.model(without)
    moments = Moments(len(model.bias), len(model.coef), np.float32)
    for rows in batches(folds.rows(without), ROWS_AT_ONCE):
        moments.add(model.points(folds.training.data[rows]), folds.labels[rows])
    centre, axes, means = moments.discriminants(SHRINKAGE, max(ranks))
    return [build_inverted_file(centre, axes[:, :r], means[:, :r], seed) for r in ranks]
