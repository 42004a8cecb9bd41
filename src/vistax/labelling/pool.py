"""The points of a session's images, their labels, and the learner's latest guesses about them.

A screen changes the guesses about every image a little, and scoring 100,000 takes seconds. So each
refresh scores a bounded number: those nearest to what was just labelled, and those that have waited
longest. An image is always scored anew before it is shown.
"""

import numpy as np
from scipy.special import log_softmax

from vistax.arrays import ChosenRows, Rows
from vistax.classify.model import batches, top_k
from vistax.labelling.learner import LANDMARKS, Labelled, Learner
from vistax.labelling.space import DIMENSIONS, SAMPLED, Space
from vistax.match.methods import Parts
from vistax.seeds import generator

OPEN, UNTOLD = -1, -2  # in place of a category: not labelled yet; nobody could tell
GUESSES = 5
STALEST, NEAREST = 2048, 512  # images that one refresh scores
CALIBRATING = 1000  # labels that the probabilities are fitted on
REJECTIONS = 256  # the latest, which the learner takes up
GROWTH = 1.25  # of the number of labels, at which the probabilities are fitted again
FIELDS = [
    ("label", np.int32),
    ("guesses", np.int32, GUESSES),  # the likeliest first, and then OPEN
    ("logs", np.float32, GUESSES),  # of the guesses' probabilities
    ("scored_at", np.int64),  # the number of the fit that the guesses are from
]


class Pool:
    """A row for each image, labelled or not, in the order of their arrival."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.rejections = parts, dict[int, list[int]]()
        self._points, self._table = np.zeros((0, DIMENSIONS), np.float32), np.zeros(0, FIELDS)
        self.points, self.table = self._points, self._table  # the rows of those two that are in use
        self._early: list[np.ndarray] = []  # the vectors, until enough have come to fix the space
        self._in_space = self._among_landmarks = 0  # how many rows there were when each was chosen
        self._fits, self._calibrated_on, self._is_fitted = 0, 0, False
        self._recent: list[np.ndarray] = []  # rows whose labels have changed since the last refresh
        self._learner: Learner | None = None

    def __len__(self) -> int:
        return len(self.table)

    @property
    def layout(self) -> int:
        """A number that grows when the points move, or the images have doubled."""
        return self._in_space + len(self).bit_length()

    @property
    def open_rows(self) -> np.ndarray:
        return np.flatnonzero(self.table["label"] == OPEN)

    @property
    def labelled_rows(self) -> np.ndarray:
        return np.flatnonzero(self.table["label"] >= 0)

    def add(self, vectors: Rows) -> np.ndarray:
        """The new rows, which have no labels."""
        start, end = len(self), len(self) + len(vectors)
        if end > len(self._table):
            room = max(end, len(self._table) * 3 // 2) - len(self._table)
            self._points = np.pad(self._points, [(0, room), (0, 0)])
            self._table = np.append(self._table, np.full(room, np.array(_unscored(), FIELDS)))
        self.points, self.table = self._points[:end], self._table[:end]
        if end > start:
            self._place(vectors, start)
        if end > 2 * self._among_landmarks:
            self._learner = None
        return np.arange(start, end)

    def _place(self, vectors: Rows, start: int) -> None:
        """The first images alone would make a poor space: it is learned again as they double."""
        if self._in_space < SAMPLED:
            self._early.append(np.array(vectors[:SAMPLED], np.float32))
            if len(self) >= min(2 * self._in_space, SAMPLED):
                before = np.vstack([self._early[0][:0], *self._early[:-1]])
                drawn = np.sort(generator("early").permutation(len(vectors))[:SAMPLED])
                self._space = Space.of(np.vstack([before, ChosenRows(vectors, drawn)]), self.parts)
                self._in_space, self._learner, self.points[:] = len(self), None, 0
                self._write(before, 0)
            if self._in_space >= SAMPLED:
                self._early = []
        self._write(vectors, start)

    def _write(self, vectors: Rows, start: int) -> None:
        for batch in batches(vectors):
            points = self._space.points(batch)
            self.points[start : start + len(batch), : points.shape[1]] = points
            start += len(batch)

    def set_labels(self, rows: np.ndarray, labels: np.ndarray) -> None:
        """Also for rows whose rejections have changed. Each row may come once."""
        changed = rows[self.table["label"][rows] != labels]
        if self._learner:
            self._learner.learn(self.labelled(changed), -1)
        self.table["label"][rows] = labels
        if self._learner:
            self._learner.learn(self.labelled(changed))
        self._recent.append(rows)
        self._is_fitted = False

    def learner(self) -> Learner | None:
        """Fitted to the labels as they now are; None while there are none."""
        if self._learner and self._is_fitted:
            return self._learner
        labelled = self.labelled_rows
        if not len(labelled):
            return None
        rng, calibrating = generator("learner"), None
        if self._learner is None:
            self._learner = Learner(self.points[rng.permutation(len(self))[:LANDMARKS]])
            self._learner.learn(self.labelled(labelled))
            self._among_landmarks, self._calibrated_on = len(self), 0
        if not self._calibrated_on / GROWTH <= len(labelled) <= self._calibrated_on * GROWTH:
            self._calibrated_on = len(labelled)
            calibrating = self.labelled(rng.permutation(labelled)[:CALIBRATING])
        self._learner.fit(self._latest_rejections(), calibrating)
        self._fits, self._is_fitted = self._fits + 1, True
        return self._learner

    def refresh(self, rows: np.ndarray) -> None:
        """Bring the guesses about some of these rows up to date: about all, if they are few."""
        ages = self.table["scored_at"][rows]
        chosen = rows[np.argsort(ages, kind="stable")[:STALEST]]
        if self._recent and len(rows) > STALEST:
            centre = self.points[np.concatenate(self._recent)].mean(axis=0)
            nearness = (self.points @ centre)[rows]
            chosen = np.union1d(chosen, rows[np.argpartition(-nearness, NEAREST)[:NEAREST]])
        self._recent = []
        self.score(chosen)

    def score(self, rows: np.ndarray) -> None:
        """Bring the guesses about all of these rows up to date."""
        if (learner := self.learner()) is None:
            self.table["guesses"][rows], self.table["logs"][rows] = OPEN, -np.inf
            return
        for some in batches(rows[self.table["scored_at"][rows] != self._fits]):
            logs = self.log_probabilities(some)
            best = top_k(logs, GUESSES)
            found = np.full(len(some), np.array(_unscored(), FIELDS))
            found["logs"][:, : best.shape[1]] = np.take_along_axis(logs, best, 1)
            found["guesses"][:, : best.shape[1]] = learner.known[best]
            found["guesses"][np.isinf(found["logs"])] = OPEN
            found["label"], found["scored_at"] = self.table["label"][some], self._fits
            self.table[some] = found

    def log_probabilities(self, rows: np.ndarray) -> np.ndarray:
        """(rows, the learner's known categories) with none for a category that was rejected. What
        they leave over is the chance of a category that nobody has named yet."""
        learner = self.learner()
        assert learner is not None
        logits = learner.logits(self.points[rows])
        is_rejected = np.zeros(logits.shape, bool)
        for place, row in enumerate(rows.tolist()):
            if row in self.rejections:
                is_rejected[place] = np.isin(learner.known, self.rejections[row])
        logits[is_rejected] = -np.inf
        stranger = np.full((len(rows), 1), learner.stranger, np.float32)
        return log_softmax(np.hstack([logits, stranger]), axis=1)[:, :-1]

    def labelled(self, rows: np.ndarray) -> Labelled:
        rows = rows[self.table["label"][rows] >= 0]
        return Labelled(self.points[rows], self.table["label"][rows])

    def _latest_rejections(self) -> Labelled:
        """Of images that are still open: a label says more than any rejection."""
        labels = self.table["label"]
        pairs = [
            (row, c) for row, own in self.rejections.items() if labels[row] == OPEN for c in own
        ]
        rows, categories = np.array(pairs[-REJECTIONS:], int).reshape(-1, 2).T
        return Labelled(self.points[rows], categories)


def _unscored() -> tuple:
    return OPEN, OPEN, -np.inf, -1
