"""An inverted file: the categories' means along a few discriminant axes, gathered into cells.

An image is compared with the means in its nearest cells, and the nearest of those are listed.
"""

import warnings
from collections.abc import Sequence

import numpy as np
from numba import njit

from vistax.classify.flat import Candidates
from vistax.classify.scoring.best import insert
from vistax.classify.scoring.panels import Panels, sort_by_group
from vistax.indexes.cost import Tally
from vistax.indexes.index import InvertedFile
from vistax.lanes import WIDTH, load, lowest_bit, multiply_add, positive_bits, splat, store

LISTED = 16  # categories for each image: enough rivals for its probabilities and its group

Array = np.ndarray


def build_inverted_file(centre: Array, axes: Array, means: Array, seed: int) -> InvertedFile:
    """From (length, rank) axes, and the (categories, rank) means along them from the centre."""
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.exceptions import ConvergenceWarning

    means = np.ascontiguousarray(means, np.float32)
    model = KMeans(round(2 * len(means) ** 0.5), init="random", n_init=1, max_iter=15)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = model.set_params(random_state=seed % 2**32).fit_predict(means)
    cells = np.unique(found, return_inverse=True)[1].astype(np.int32)
    offset = -centre @ axes
    return InvertedFile(axes.astype("f4"), offset.astype("f4"), means.astype("f2"), cells)


class CellFinder:
    """Its `limit` is the number of cells that an image visits."""

    def __init__(self, index: InvertedFile) -> None:
        self.axes, means = Panels.of(index.axes, index.offset), index.means.astype(np.float32)
        order, sizes = np.argsort(index.cells, kind="stable"), np.bincount(index.cells)
        starts, means = np.cumsum(sizes) - sizes, means[order]
        centres = np.add.reduceat(means, starts) / sizes[:, None]
        self.centres = Panels.of(centres.T, -0.5 * (centres**2).sum(axis=1))
        # Each cell fills whole strips of WIDTH categories. The spare places can never be listed.
        self.firsts = np.concatenate([[0], np.cumsum(-(-sizes // WIDTH))])
        places = np.arange(len(order)) + np.repeat(WIDTH * self.firsts[:-1] - starts, sizes)
        self.categories = np.zeros(WIDTH * self.firsts[-1], np.int64)
        table = np.zeros((len(self.categories), means.shape[1] + 1), np.float32)
        table[:, -1] = -np.inf
        self.categories[places], table[places, :-1] = order, means
        table[places, -1] = -0.5 * (means**2).sum(axis=1)
        self.strips = table.reshape(-1, WIDTH, table.shape[1]).transpose(0, 2, 1).copy()

    def locate(self, codes: Array, count: int, tallies: Sequence[Tally]) -> tuple[Array, Array]:
        """(images, rank) points, and (images, cells) how near each cell is."""
        images, rank = np.arange(count), self.axes.widest
        for tally in tallies:
            tally.meet(codes, strongest=False)
            tally.add(codes, images, rank)
            tally.add_scan(count, rank, self.centres.widest)
        points = np.ascontiguousarray(self.axes.scores(codes, images))
        return points, np.ascontiguousarray(self.centres.scores(points, images))

    def pairs(
        self, located: tuple[Array, Array], limit: float, tally: Tally | None
    ) -> tuple[Array, Array]:
        points, nearness = located
        rest = max(0, nearness.shape[1] - int(limit))
        is_visited = nearness >= np.partition(nearness, rest)[:, rest, None]
        if tally:
            means = WIDTH * int(is_visited.sum(axis=0) @ np.diff(self.firsts))
            tally.add_cells(int(is_visited.sum()), means, points.shape[1])
        # After the nearest cell, few of the other means are near enough to be taken in.
        nearest = np.arange(len(points)), nearness.argmax(axis=1)
        is_visited[nearest], found = False, Candidates.none(len(points), LISTED)
        for images, cells in (nearest, np.divmod(np.flatnonzero(is_visited), nearness.shape[1])):
            order, runs = sort_by_group(cells, nearness.shape[1])
            _scan(points, images[order], runs, self.strips, self.firsts, self.categories, *found)
        is_found = np.isfinite(found.scores)
        return np.nonzero(is_found)[0], found.categories[is_found]


@njit(cache=True, nogil=True)
def _scan(
    points: Array,
    images: Array,
    runs: Array,
    strips: Array,
    firsts: Array,
    categories: Array,
    answers: Array,
    best: Array,
) -> None:
    """Cell c is visited by `images[runs[c]:runs[c + 1]]`, four of which share each load of a strip.

    A strip has a row for each axis, and then one for the biases.
    """
    rank, lanes = points.shape[1], np.empty(2 * WIDTH, np.float32)
    for cell in range(len(runs) - 1):
        last = runs[cell + 1] - 1
        for n in range(runs[cell], last + 1, 4):
            a, b = np.uint64(images[n]), np.uint64(images[min(n + 1, last)])
            c, d = np.uint64(images[min(n + 2, last)]), np.uint64(images[min(n + 3, last)])
            for strip in range(firsts[cell], firsts[cell + 1]):
                start = strip * (rank + 1) * WIDTH
                s0 = s1 = s2 = s3 = load(strips, start + rank * WIDTH)
                for axis in range(rank):
                    means = load(strips, start + axis * WIDTH)
                    s0 = multiply_add(splat(points[a, axis]), means, s0)
                    s1 = multiply_add(splat(points[b, axis]), means, s1)
                    s2 = multiply_add(splat(points[c, axis]), means, s2)
                    s3 = multiply_add(splat(points[d, axis]), means, s3)
                for k, sums in enumerate((s0, s1, s2, s3)):
                    if n + k <= last:
                        image = images[n + k]
                        store(lanes, 0, sums)
                        store(lanes, WIDTH, multiply_add(splat(-1.0), splat(best[image, -1]), sums))
                        higher = positive_bits(lanes, WIDTH)
                        while higher:
                            lane = np.intp(lowest_bit(higher))
                            higher &= higher - np.uint64(1)
                            category = categories[strip * WIDTH + lane]
                            insert(answers, best, image, category, lanes[lane])
