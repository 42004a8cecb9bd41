"""What one stage of a saved model finds for some vectors."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vistax.classify.flat import Candidates, Flat
from vistax.classify.gate import Gate
from vistax.classify.held_out import CANDIDATES
from vistax.classify.model import batches, top_k
from vistax.classify.training_set import make_engine
from vistax.indexes.options import Option
from vistax.model.file import SavedModel
from vistax.model.stage import Stage

if TYPE_CHECKING:
    from vistax.indexes.guided import Search

SCORED_AT_ONCE = 64  # images, whose scores for every category are held


class Findings(NamedTuple):
    """What is known of some images before a calibration judges them, with a row for each."""

    candidates: Candidates
    ranked: Candidates  # the same, or with the runners-up that a search did not meet, or with more
    is_inside: np.ndarray  # the region of the training images
    interest: np.ndarray  # the clutter detector's margins, which are below 0 for clutter

    @classmethod
    def join(cls, parts: Sequence["Findings"]) -> "Findings":
        none = Candidates.none(0, 1)
        *pairs, is_inside, interest = zip(
            *parts or [cls(none, none, np.zeros(0, bool), np.zeros(0))], strict=True
        )
        candidates, ranked = (
            Candidates(*map(np.vstack, zip(*each, strict=True))) for each in pairs
        )
        return cls(candidates, ranked, np.concatenate(is_inside), np.concatenate(interest))

    def only(self, chosen: np.ndarray) -> "Findings":
        candidates, ranked = (Candidates(*(a[chosen] for a in each)) for each in self[:2])
        return Findings(candidates, ranked, self.is_inside[chosen], self.interest[chosen])


class StageClassifier:
    """Its tables are made when they are first needed: an easy image never meets the last stage."""

    def __init__(self, saved: SavedModel, stage: Stage, option: Option) -> None:
        self.stage, self._saved, self._option = stage, saved, option
        self.searches = option.index_number in stage.indexes
        self._lock = Lock()  # engines use one buffer for every batch

    def find(self, vectors: np.ndarray, top: int = 1) -> Findings:
        """`top` is how many of each image's categories will be shown."""
        found, region = self.classify(vectors, CANDIDATES), self.stage.region
        is_inside, interest = np.ones(len(vectors), bool), np.zeros(len(vectors))
        if region:
            is_inside = region.holds(vectors, self._saved.settings["match"], found.best)
        if self._saved.gate:
            with self._lock:
                interest = self._gate.scores(vectors)
        has_enough = top == 1 or (top <= CANDIDATES and not self.searches)
        ranked = (
            found if has_enough else self._with_runners_up(vectors, found, max(top, CANDIDATES))
        )
        return Findings(found, ranked, is_inside, interest)

    def classify(self, vectors: np.ndarray, top: int = 1) -> Candidates:
        """The best categories that the search finds, as numbers."""
        if not self.searches:
            parts = (Candidates.of(self.scores(b), top) for b in batches(vectors, SCORED_AT_ONCE))
            return Candidates(*map(np.vstack, zip(*parts, strict=True)))
        with self._lock:
            return self._search.classify(vectors, self._option.limit, top=top)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(vectors, categories) every flat classifier's score."""
        with self._lock:
            return np.concatenate([self._flat.scores(batch) for batch in batches(vectors)])

    def _with_runners_up(self, vectors: np.ndarray, found: Candidates, top: int) -> Candidates:
        """The answer, then the best of all other categories, whether or not a search met them."""
        scores = self.scores(vectors)
        keys = scores.copy()
        keys[np.arange(len(keys)), found.best] = np.inf
        categories = top_k(keys, top)
        return Candidates(categories, np.take_along_axis(scores, categories, axis=1))

    @cached_property
    def _flat(self) -> Flat:
        return Flat(make_engine(self.stage.scoring, self._saved.settings), self.stage.flat)

    @cached_property
    def _search(self) -> "Search":
        from vistax.indexes.guided import Search  # only a search needs Numba

        return Search(self._flat, self.stage.indexes[self._option.index_number])

    @cached_property
    def _gate(self) -> Gate:
        return Gate(self._saved.gate)
