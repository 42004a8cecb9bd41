"""A labelling session: it proposes screens of images, and learns from a person's verdicts."""

from collections.abc import Iterable, Sequence

import numpy as np

from vistax.arrays import ChosenRows, Rows
from vistax.classify.blend.recipe import evenly
from vistax.labelling import grids, groups, kinds, useful
from vistax.labelling.pool import GUESSES, OPEN, UNTOLD, Pool
from vistax.labelling.screens import CHECK, GRID, GROUP, MIXED, Guess, Progress, Screen, Verdict
from vistax.labelling.space import LINEAR, squared_distances
from vistax.match.methods import Parts
from vistax.seeds import generator

MOST_OF_COLLECTION = 20_000  # images that are learned from, drawn evenly from the categories


class Session:
    """`vectors` and `labels` are the collection's, if there is one, and `parts` says how vectors
    are matched. A new image is known by its number, in the order of `add`. A session reads and
    writes no file, and is for one thread at a time."""

    def __init__(
        self, vectors: Rows | None = None, labels: Sequence[str] = (), parts: Parts = LINEAR
    ) -> None:
        self.pool = Pool(parts)
        self._numbers: dict[str, int] = {}  # of the categories
        self._sample_numbers: dict[str, int] = {}
        self._samples = np.zeros(0, int)  # of each new image
        self._verdicts: dict[int, list[Verdict]] = {}  # about each image, the latest last
        self._centres, self._clustered = np.zeros(0), 0
        categories = np.array([self._number(name) for name in labels], int)
        self._collection = categories[:0]  # the rows of `vectors` that are the pool's first ones
        if vectors is not None and len(categories):
            self._collection = evenly(categories, MOST_OF_COLLECTION, generator("collection"))
            rows = self.pool.add(ChosenRows(vectors, self._collection))
            self.pool.set_labels(rows, categories[self._collection])
        self._first = len(self.pool)  # the row of the new image 0

    def __len__(self) -> int:
        return len(self._samples)

    @property
    def categories(self) -> list[str]:
        """Those that have a labelled image."""
        names = list(self._numbers)
        return sorted(names[k] for k in np.unique(self.pool.table["label"]) if k >= 0)

    @property
    def samples(self) -> list[str]:
        return list(self._sample_numbers)

    def add(self, vectors: Rows, samples: Sequence[str]) -> range:
        """Take new images, with the sample that each is from. Gives their numbers."""
        known = self._sample_numbers
        numbers = np.array([known.setdefault(name, len(known)) for name in samples], int)
        self._samples = np.append(self._samples, numbers)
        self.pool.score(self.pool.add(vectors))
        return range(len(self) - len(numbers), len(self))

    def record(self, verdicts: Iterable[Verdict]) -> None:
        """An image's latest confirmation is its label."""
        verdicts = list(verdicts)
        for each in verdicts:
            self._verdicts.setdefault(each.image, []).append(each)
        self._apply({each.image for each in verdicts})

    def forget(self, verdicts: Iterable[Verdict]) -> None:
        """Undo: take these verdicts back."""
        verdicts = list(verdicts)
        for each in verdicts:
            own = self._verdicts.get(each.image, [])
            if each in own:
                del own[len(own) - 1 - own[::-1].index(each)]
        self._apply({each.image for each in verdicts})

    def rename_collection(self, labels: Sequence[str]) -> None:
        """New labels for the collection, as after a renaming or a merge, or the undoing of one."""
        categories = [self._number(labels[row]) for row in self._collection.tolist()]
        self.pool.set_labels(np.arange(self._first), np.array(categories, int))

    def label_of(self, image: int) -> str | None:
        """None if it has not been checked, and empty if nobody could tell."""
        confirmed = [each.category for each in self._verdicts.get(image, []) if each.is_right]
        return confirmed[-1] if confirmed else None

    def next_screen(
        self,
        way: str = CHECK,
        sample: str | None = None,
        category: str | None = None,
        size: int = 48,
        without: Iterable[int] = (),
    ) -> Screen | None:
        """At most `size` unchecked images of a sample, or of all; None if there are none.
        With a `category`, those that are most likely to be of it."""
        pool = self.pool
        rows = np.setdiff1d(self._open_rows(sample), self._first + np.fromiter(without, int))
        if not len(rows):
            return None
        if category is not None:
            chosen = grids.likeliest_of(pool, rows, self._number(category), size)
            return self._screen(GRID, category, chosen) if len(chosen) else None
        if not self._first and len(chosen := self._unnamed_group(rows, size)):
            return self._group(chosen)
        if way == CHECK or pool.learner() is None:
            if len(chosen := groups.odd_group(pool, rows, size)):
                return self._group(chosen)
            chosen = grids.surest(pool, rows, size)
        else:
            pool.score(chosen := useful.most_useful(pool, rows, size))
            chosen = grids.in_runs(pool, chosen[pool.table["guesses"][chosen, 0] != OPEN])
        if not len(chosen):  # every category has been rejected for the images that are left
            distances = squared_distances(pool.points[rows[:1]], pool.points)[0, rows]
            return self._group(rows[np.argsort(distances, kind="stable")[:size]])
        first, *others = np.unique(pool.table["guesses"][chosen, 0])
        if others:
            return self._screen(MIXED, None, chosen)
        return self._screen(GRID, list(self._numbers)[first], chosen)

    def most_useful(self, count: int) -> list[int]:
        """The unchecked images whose labels would teach the model most, the best first."""
        return (useful.most_useful(self.pool, self.pool.open_rows, count) - self._first).tolist()

    def new_kinds(self, count: int = 12) -> list[Screen]:
        """Groups of like images that may be a new category, the likeliest first."""
        found = kinds.new_kinds(self.pool, self._first, count)
        return [self._group(kind.rows)._replace(stands_out=kind.stands_out) for kind in found]

    def guesses(self, images: Iterable[int], top: int = GUESSES) -> list[list[Guess]]:
        """For each image at most five, the likeliest first, and none that was rejected."""
        rows, names = self._first + np.fromiter(images, int), list(self._numbers)
        self.pool.score(rows)
        table = self.pool.table[rows]
        pairs = zip(table["guesses"].tolist(), np.exp(table["logs"]).tolist(), strict=True)
        return [
            [(names[k], chance) for k, chance in zip(*own, strict=True) if k != OPEN][:top]
            for own in pairs
        ]

    def typical(self, category: str, count: int = 8) -> tuple[list[int], list[int]]:
        """The images nearest to a category's mean: rows of the collection, and new images."""
        rows = np.flatnonzero(self.pool.table["label"] == self._number(category))
        if not len(rows):
            return [], []
        points = self.pool.points[rows]
        distances = squared_distances(points.mean(axis=0, keepdims=True), points)[0]
        best = rows[np.argsort(distances, kind="stable")[:count]]
        is_new = best >= self._first
        return self._collection[best[~is_new]].tolist(), (best[is_new] - self._first).tolist()

    def progress(self, sample: str | None = None) -> Progress:
        images = self._images(sample)
        table = self.pool.table[self._first + images]
        is_open = table["label"] == OPEN
        chances = np.exp(table["logs"][is_open & (table["scored_at"] >= 0), 0])
        return Progress(
            len(images),
            int((~is_open).sum()),
            float(chances.mean()) if len(chances) and len(self.categories) > 1 else None,
        )

    def tally(self, sample: str | None = None) -> dict[str, tuple[int, float]]:
        """For each category, its checked images, and how many of the others it is expected to
        have by their latest guesses."""
        table, count = self.pool.table[self._first + self._images(sample)], len(self._numbers)
        checked = np.bincount(table["label"][table["label"] >= 0], minlength=count)
        table = table[(table["label"] == OPEN) & (table["guesses"][:, 0] != OPEN)]
        chances, is_guess = np.exp(table["logs"]), table["guesses"] != OPEN
        chances /= chances.sum(axis=1, keepdims=True)
        expected = np.bincount(table["guesses"][is_guess], chances[is_guess], count)
        numbers = {name: self._numbers[name] for name in self.categories}
        return {name: (int(checked[k]), float(expected[k])) for name, k in numbers.items()}

    def _number(self, category: str) -> int:
        return self._numbers.setdefault(category, len(self._numbers))

    def _images(self, sample: str | None) -> np.ndarray:
        if sample is None:
            return np.arange(len(self))
        return np.flatnonzero(self._samples == self._sample_numbers.get(sample, -1))

    def _open_rows(self, sample: str | None) -> np.ndarray:
        rows = self._first + self._images(sample)
        return rows[self.pool.table["label"][rows] == OPEN]

    def _apply(self, images: set[int]) -> None:
        labels = []
        for image in sorted(images):
            name, own = self.label_of(image), self._verdicts.get(image, [])
            labels.append(OPEN if name is None else self._number(name) if name else UNTOLD)
            self.pool.rejections.pop(self._first + image, None)
            if rejected := [self._number(each.category) for each in own if not each.is_right]:
                self.pool.rejections[self._first + image] = rejected
        if images:
            self.pool.set_labels(self._first + np.array(sorted(images)), np.array(labels))

    def _unnamed_group(self, rows: np.ndarray, size: int) -> np.ndarray:
        if self._clustered != self.pool.layout:
            self._centres, self._clustered = groups.centres(self.pool), self.pool.layout
        return groups.unnamed_group(self.pool, self._centres, rows, size)

    def _group(self, rows: np.ndarray) -> Screen:
        nearest = None
        if learner := self.pool.learner():
            votes = learner.logits(self.pool.points[rows]).sum(axis=0)
            nearest = list(self._numbers)[learner.known[votes.argmax()]]
        return self._screen(GROUP, nearest, rows)

    def _screen(self, kind: str, category: str | None, rows: np.ndarray) -> Screen:
        images = (rows - self._first).tolist()
        return Screen(kind, category, images, self.guesses(images))
