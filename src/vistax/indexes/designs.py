"""The indexes that are worth trying for a flat model."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vistax.classify.model import Engine
from vistax.indexes.building import build_index
from vistax.indexes.embedding import HeldOutPoints
from vistax.indexes.folds import Folds, Without
from vistax.indexes.index import Index
from vistax.indexes.sizes import MANY, MAX_SCANNED, MIN_CATEGORIES
from vistax.seeds import generator
from vistax.taxonomy.kmeans import kmeans_tree
from vistax.taxonomy.tree import Tree

RANKS = (16, 24, 32, 48, 64, 128)


class Design(NamedTuple):
    strategy: str  # wide, shortlist or embedded_tree
    branching: int | None = None  # of a k-means tree
    rank: int | None = None  # of the embedding, where routing happens inside it
    strongest: bool = False

    def __str__(self) -> str:
        """As the column `setting` has it."""
        named = {"fan": self.branching, "rank": self.rank}
        numbers = [f"{key}={value}" for key, value in named.items() if value]
        return " ".join(numbers + ["strongest"] * self.strongest)


def designs(categories: int, prunes: bool) -> list[Design]:
    """Those that share their leaves come together."""
    if categories < MIN_CATEGORIES:
        return []
    branchings = [
        branching
        for branching in ((8, 16, 32) if categories > MANY else (4, 8, 16, 32))
        if 4 * branching <= categories
    ]
    found = [Design("wide", branching) for branching in branchings]
    for strongest in (False, True)[: 1 + prunes]:
        for rank in (rank for rank in RANKS if 3 * rank <= categories):
            if categories <= MAX_SCANNED:
                found.append(Design("shortlist", None, rank, strongest))
            if 16 in branchings:
                found.append(Design("embedded_tree", 16, rank, strongest))
    return found


class Builder:
    """Builds indexes from the training images that are outside the folds `without`."""

    def __init__(
        self,
        folds: Folds,
        without: Without,
        engine: Engine,
        vectors: np.ndarray,
        seed: int,
    ) -> None:
        self.seed = seed
        held_out = HeldOutPoints(folds, without, engine, vectors, generator(seed, "embedding"))
        # Designs come in order of their embeddings, which are large where categories are many.
        self._embedding = lru_cache(1)(held_out.embedding)
        self._span = len(held_out.axes.offset)
        self.points = self._embedding(self._span, False).means
        self._trees: dict[int | None, Tree] = {}

    def index(self, design: Design) -> Index:
        tree = self.tree(design.branching)
        leaf = 2 * design.branching if design.branching and not design.rank else 1
        # Picked from many more principal axes, a few discriminant ones would fit the noise.
        embedding = self._embedding(
            min(2 * (design.rank or self._span), self._span), design.strongest
        )
        return build_index(embedding, tree, leaf, design.rank, design.strongest)

    def tree(self, branching: int | None) -> Tree:
        """Without a `branching`, every category is a child of the root."""
        if branching not in self._trees:
            names, rng = list(map(str, range(len(self.points)))), generator(self.seed, "tree")
            self._trees[branching] = kmeans_tree(self.points, names, branching or len(names), rng)
        return self._trees[branching]
