"""Each design at each limit, against flat, on held-out training images."""

from collections.abc import Iterator, Sequence

import numpy as np

from vistax.arrays import Rows
from vistax.classify.flat import Flat
from vistax.classify.model import batches
from vistax.indexes.cost import Tally
from vistax.indexes.designs import Design
from vistax.indexes.guided import best_of_pairs, finder_for
from vistax.indexes.index import Index
from vistax.indexes.options import Option, share_and_error
from vistax.progress import tracked

# The best of many options is partly luck, and new images are often harder than held-out ones. So
# an option must meet `keep` with this many standard errors to spare.
MARGIN = 2
MIN_TO_DROP, MAX_SLOWDOWN = 500, 1.5  # right answers so far; and what is far longer


class Validation:
    def __init__(self, labels: np.ndarray, designs: Sequence[Design], flat: Flat) -> None:
        self.designs, self.right = designs, 0.0
        self.weights = np.bincount(labels).mean() / np.bincount(labels)  # for the mean recall
        # For each design and limit: its work; and the sum of its gains, and of their squares.
        self.tallies = [[Tally(flat.engine, len(self.weights)) for _ in d.limits] for d in designs]
        self.gains = [np.zeros((len(design.limits), 2)) for design in designs]

    def run(self, indexes: Sequence[Index], flat: Flat, vectors: Rows, truth: np.ndarray) -> None:
        finders = [finder_for(flat, index) for index in indexes]
        parts = list(batches(np.arange(len(truth))))
        for part in tracked(parts, len(parts), "batches"):
            scores, codes = flat.all_scores(vectors[part])
            weights, by_flat = self.weights[truth[part]], scores.argmax(axis=1) == truth[part]
            self.right += weights @ by_flat
            for finder, design, tallies, gains in zip(
                finders, self.designs, self.tallies, self.gains, strict=True
            ):
                located = finder.locate(codes, len(part), tallies)
                for step, (limit, tally) in enumerate(zip(design.limits, tallies, strict=False)):
                    pairs = finder.pairs(located, limit, tally)
                    tally.add(codes, pairs[0], 1)
                    answers = best_of_pairs(*pairs, scores[pairs], len(part), 1).best
                    gain = weights * ((answers == truth[part]).astype(float) - by_flat)
                    gains[step] += gain.sum(), gain @ gain
                    if tally.speed < 1 and tally.classifiers > len(self.weights) / 5:
                        del tallies[step + 1 :]  # longer lists only cost more
            self._drop_needlessly_slow()

    def _drop_needlessly_slow(self) -> None:
        """Options that take far longer than one which has yet to change an answer."""
        if self.right >= MIN_TO_DROP:
            pairs = zip(self.tallies, self.gains, strict=True)
            same = (t for own, gains in pairs for t, g in zip(own, gains, strict=False) if not g[1])
            lowest = max((tally.speed for tally in same), default=0) / MAX_SLOWDOWN
            for tallies in self.tallies:
                tallies[1:] = [tally for tally in tallies[1:] if tally.speed >= lowest]

    def options(self) -> Iterator[Option]:
        for number, design in enumerate(self.designs if self.right else []):
            steps = zip(design.limits, self.tallies[number], self.gains[number], strict=False)
            for limit, tally, (gain, squares) in steps:
                share, error = share_and_error(gain, squares, self.right)
                figures = np.round([share, MARGIN * error, tally.classifiers, tally.speed], 5)
                yield Option(
                    design.strategy, design.setting(limit), number, limit, *figures.tolist()
                )
