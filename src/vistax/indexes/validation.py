"""Each design at each threshold, against flat, on held-out training images."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vistax.classify.flat import Flat
from vistax.classify.model import GroupScorer, batches
from vistax.indexes.cost import Tally
from vistax.indexes.designs import Design
from vistax.indexes.guided import Router
from vistax.indexes.index import Index, Routes
from vistax.indexes.options import Option, share_and_error
from vistax.indexes.sizes import MANY
from vistax.progress import tracked

MIN_PROBABILITIES = (
    *(0.3, 0.1, 0.07, 0.05, 0.03, 0.02, 0.014, 0.01),
    *(0.007, 0.004, 2e-3, 1e-3, 3e-4, 1e-4, 1e-5),
)


class _Known(NamedTuple):
    """A batch's flat scores in the place of compiled leaves, which each design would need anew."""

    scores: np.ndarray
    routes: Routes

    def group_scores(self, codes: Any, images: np.ndarray, groups: np.ndarray) -> np.ndarray:
        edges = self.routes.leaf_edges
        places = np.minimum(edges[groups, None] + np.arange(np.diff(edges).max()), edges[-1] - 1)
        return self.scores[images[:, None], self.routes.categories[places]]


class Validation:
    def __init__(self, labels: np.ndarray, designs: Sequence[Design]) -> None:
        self.designs, self.right = designs, 0.0
        self.weights = np.bincount(labels).mean() / np.bincount(labels)  # for the mean recall
        # For each design and threshold: its work; and the sum of its gains, and of their squares.
        self.tallies: list[dict[float, Tally]] = []
        self.gains = np.zeros((len(designs), len(MIN_PROBABILITIES), 2))

    def run(
        self, indexes: Sequence[Index], flat: Flat, vectors: np.ndarray, truth: np.ndarray
    ) -> None:
        count = len(self.weights)
        self.tallies = self.tallies or [
            {min_probability: Tally(flat.engine, count) for min_probability in MIN_PROBABILITIES}
            for _ in self.designs
        ]
        known = [flat.scores(batch) for batch in batches(vectors)] if count <= MANY else []
        by_flat = np.vstack(known).argmax(axis=1) if known else flat.classify(vectors).best
        self.right += self.weights[truth] @ (by_flat == truth)
        parts = list(zip(*map(batches, (vectors, truth, by_flat == truth)), strict=True))
        for number, index in tracked(enumerate(indexes), len(indexes), "designs"):
            router, routes = Router(flat, index), index.routes
            for part, batch in enumerate(parts):
                leaves = (
                    _Known(known[part], routes)
                    if known
                    else flat.in_groups(routes.categories, routes.leaf_edges)
                )
                self._sweep(number, router, leaves, *batch)

    def _sweep(
        self,
        number: int,
        router: Router,
        leaves: GroupScorer,
        vectors: np.ndarray,
        truth: np.ndarray,
        flat_is_right: np.ndarray,
    ) -> None:
        tallies, codes = self.tallies[number], router.engine.encode(vectors)
        guide = router.guide(codes, len(vectors), list(tallies.values()))
        for step, (min_probability, tally) in enumerate(list(tallies.items())):
            answers = router.best(codes, guide, len(vectors), min_probability, leaves, tally).best
            gain = self.weights[truth] * ((answers == truth).astype(float) - flat_is_right)
            self.gains[number, step] += gain.sum(), gain @ gain
            if tally.speed < 1 and tally.classifiers > len(self.weights) / 5:
                # Lower thresholds only cost more.
                self.tallies[number] = {
                    key: t for key, t in tallies.items() if key >= min_probability
                }
                return

    def options(self) -> Iterator[Option]:
        for number, design in enumerate(self.designs if self.right else []):
            for step, (min_probability, tally) in enumerate(self.tallies[number].items()):
                gain, squares = self.gains[number, step]
                share, error = share_and_error(gain, squares, self.right)
                figures = np.round([share, error, tally.classifiers, tally.speed], 5).tolist()
                setting = f"{design} least={min_probability:g}".strip()
                yield Option(design.strategy, setting, number, min_probability, *figures)
