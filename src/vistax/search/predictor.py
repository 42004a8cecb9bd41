"""From image files to answers, with a saved model."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from vistax.classify.flat import Candidates, Flat
from vistax.classify.gate import Gate
from vistax.classify.model import BATCH, batches, top_k
from vistax.classify.training_set import make_engine
from vistax.errors import UserError
from vistax.features.extract import CHUNK, extract, extract_file
from vistax.images.decode import UnreadableImage
from vistax.indexes.guided import Search
from vistax.model.file import SavedModel, read_model

CLUTTER = "clutter"


class Answer(NamedTuple):
    path: str
    categories: list[str]  # the answer first
    scores: list[float]  # the flat classifier's; for clutter, the detector's
    is_clutter: bool = False


class Predictor:
    """`keep` is the share of flat accuracy to keep: by default, what the model was saved with."""

    def __init__(self, saved: SavedModel, keep: float | None = None) -> None:
        if keep is not None and not 0 < keep <= 1:
            raise UserError(f"keep is {keep}: give a share above 0 and at most 1, such as 0.98.")
        self.saved, self.names = saved, saved.taxonomy.names
        self.option = saved.searches.choose(keep or saved.settings["keep"])
        self._flat = Flat(make_engine(saved.scoring, saved.settings), saved.flat)
        index = saved.searches.indexes.get(self.option.index_number)
        self._search = index and Search(self._flat, index)
        self._gate = Gate(saved.gate) if saved.gate else None
        self._keep, self._lock = keep, Lock()  # engines use one buffer for every batch

    def __reduce__(self) -> tuple[type, tuple[SavedModel, float | None]]:
        """For scikit-learn, which copies estimators between processes: tables are made anew."""
        return Predictor, (self.saved, self._keep)

    @classmethod
    def load(cls, path: str | Path, keep: float | None = None) -> "Predictor":
        return cls(read_model(path), keep)

    def predict(
        self, paths: Iterable[str | Path], top: int = 1, threads: int = 1
    ) -> Iterator[Answer | UnreadableImage]:
        """One answer or one error for each image file, in order."""
        waiting, settings = map(str, paths), self.saved.settings
        while chunk := list(islice(waiting, CHUNK)):
            found = list(
                extract(settings["features"], settings, self.saved.vocabulary, chunk, threads)
            )
            good = [n for n, vector in enumerate(found) if isinstance(vector, np.ndarray)]
            answers = self.answers(
                [chunk[n] for n in good], np.array([found[n] for n in good]), top
            )
            yield from (
                each if isinstance(each, UnreadableImage) else next(answers) for each in found
            )

    def predict_vectors(self, path: str | Path, top: int = 1) -> Iterator[Answer]:
        """For a model of precomputed features: the answers for the rows of an .npy or .npz."""
        return self.answers(*extract_file(self.saved.vocabulary, path), top)

    def answers(self, paths: list[str], vectors: np.ndarray, top: int = 1) -> Iterator[Answer]:
        """For vectors as the workflow makes them. Runners-up come from trying every category."""
        step = BATCH if self._search and top == 1 else CHUNK
        for start in range(0, len(paths), step):
            batch = vectors[start : start + step]
            with self._lock:
                interest = self._gate.scores(batch) if self._gate else np.zeros(len(batch))
            rows = zip(
                paths[start : start + step], *self._ranked(batch, top), interest, strict=True
            )
            for path, categories, scores, margin in rows:
                if margin < 0:
                    yield Answer(path, [CLUTTER], [-float(margin)], is_clutter=True)
                else:
                    yield Answer(path, [self.names[k] for k in categories], scores.tolist())

    def classify(self, vectors: np.ndarray) -> Candidates:
        """The answers alone, as the categories' numbers, and with no clutter detector."""
        with self._lock:
            if self._search:
                return self._search.classify(vectors, self.option.min_probability)
            return self._flat.classify(vectors)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(vectors, categories) every flat classifier's score."""
        with self._lock:
            return np.concatenate([self._flat.scores(batch) for batch in batches(vectors)])

    def lineage(self, category: str) -> list[str]:
        """The groups from the top of the taxonomy down to the category, each by two members."""
        tree, steps = self.saved.taxonomy, [category]
        node = self._numbers[category]
        while (node := tree.parents[node]) != tree.root:
            members = tree.leaves(node)
            some = [self.names[members[len(members) * k // 4]] for k in (1, 3)]
            more = [f"+{len(members) - 2}"] * (len(members) > 2)
            steps.append(f"[{', '.join(some + more)}]")
        return steps[::-1]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def _ranked(self, vectors: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
        found = self.classify(vectors) if self._search else None
        if found and top == 1:
            return found
        scores = self.scores(vectors)
        keys = scores.copy()
        if found:
            keys[np.arange(len(keys)), found.best] = np.inf
        categories = top_k(keys, top)
        return categories, np.take_along_axis(scores, categories, axis=1)
