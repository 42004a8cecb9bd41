"""From image files to answers, with a saved model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.classify.flat import Candidates, Flat
from vistax.classify.gate import Gate
from vistax.classify.held_out import CANDIDATES
from vistax.classify.model import BATCH, batches, top_k
from vistax.classify.training_set import make_engine
from vistax.collection.decoding.decode import UnreadableImage
from vistax.errors import UserError
from vistax.features.embedding import network_of, unit_length
from vistax.features.extract import CHUNK, extract, extract_file
from vistax.features.pixel_scale import scale_in
from vistax.indexes.options import SearchOptions
from vistax.model.calibration import DEFAULT_CONFIDENCE, Verdicts, answer_and_kind
from vistax.model.file import SavedModel, read_model

CLUTTER = "clutter"
SEARCHED_AT_ONCE = 256
# From a side in pixels, or None for the full size, and some images' numbers, to their vectors.
VectorsAt = Callable[[int | None, np.ndarray], np.ndarray]


class Answer(NamedTuple):
    """The last five fields are None where the model has no calibration, as in format 1."""

    path: str
    categories: list[str]  # the best first
    scores: list[float]  # the flat classifier's; for clutter, the detector's
    is_clutter: bool = False
    probabilities: list[float] | None = None  # that each of the categories is right
    familiarity: float | None = None
    answer: str | None = None  # a category, a group of them, or "unknown"
    kind: str | None = None  # "category", "group" or "unknown"
    members: list[str] | None = None  # the answer's categories


class Predictor:
    """`keep` is the share of flat accuracy to keep: by default, what the model was saved with.
    `confidence` is the share of images whose `answer` is promised not to be wrong."""

    def __init__(
        self, saved: SavedModel, keep: float | None = None, confidence: float = DEFAULT_CONFIDENCE
    ) -> None:
        if keep is not None and not 0 < keep <= 1:
            raise UserError(f"keep is {keep}: give a share above 0 and at most 1, such as 0.98.")
        if not 0 < confidence < 1:
            raise UserError(f"confidence is {confidence}: give a share below 1, such as 0.95.")
        self.saved, self.names, self.confidence = saved, saved.taxonomy.names, confidence
        self.option = saved.searches.choose(keep or saved.settings["keep"])
        # Vectors that the caller gives are at full size, where the flat calibration holds.
        number = 0 if self.option.thresholds else saved.searches.options.index(self.option)
        self.calibration = saved.calibrations[number] if saved.calibrations else None
        self._threshold = (
            self.calibration.promise.threshold(confidence) if self.calibration else None
        )
        self._flat = Flat(make_engine(saved.scoring, saved.settings), saved.flat)
        self._search = None
        if index := saved.searches.indexes.get(self.option.index_number):
            from vistax.indexes.guided import Search  # only a search needs Numba

            self._search = Search(self._flat, index)
        self._gate = Gate(saved.gate) if saved.gate else None
        self._keep, self._lock = keep, Lock()  # engines use one buffer for every batch

    def __reduce__(self) -> tuple[type, tuple[SavedModel, float | None, float]]:
        """For scikit-learn, which copies estimators between processes: tables are made anew."""
        return Predictor, (self.saved, self._keep, self.confidence)

    @classmethod
    def load(
        cls, path: str | Path, keep: float | None = None, confidence: float = DEFAULT_CONFIDENCE
    ) -> "Predictor":
        return cls(read_model(path), keep, confidence)

    def predict(
        self, paths: Iterable[str | Path], top: int = 1, threads: int = 1
    ) -> Iterator[Answer | UnreadableImage]:
        """One answer or one error for each image file, in order."""
        waiting = map(str, paths)
        # A search is fastest in large batches, and a network so slow that nobody would notice.
        is_quick = self._search and "encoder" not in self.saved.vocabulary
        while chunk := list(islice(waiting, SEARCHED_AT_ONCE if is_quick else CHUNK)):
            decoded, vectors_at = self._read(chunk, threads)
            good = [n for n, each in enumerate(decoded) if isinstance(each, np.ndarray)]
            answers: dict[int, Answer] = {}
            for stage, images, vectors in self.route(np.array(good, int), vectors_at):
                own = stage.answers([chunk[n] for n in images], vectors, top)
                answers.update(zip(images.tolist(), own, strict=True))
            yield from (
                each if isinstance(each, UnreadableImage) else answers[n]
                for n, each in enumerate(decoded)
            )

    def route(
        self, images: np.ndarray, vectors_at: VectorsAt
    ) -> Iterator[tuple["Predictor", np.ndarray, np.ndarray]]:
        """For each size of picture in turn: its predictor, the images that it is sure enough to
        answer, and their vectors. The others pass on to the next size."""
        for size, threshold in zip(self.saved.sizes, self.option.thresholds, strict=False):
            if len(images) and threshold <= 1:
                stage, vectors = dict(self.stages)[size.side], vectors_at(size.side, images)
                sureness = size.sureness(stage.classify(vectors, CANDIDATES), stage.holds(vectors))
                yield stage, images[sureness >= threshold], vectors[sureness >= threshold]
                images = images[sureness < threshold]
        if len(images):
            yield (
                self.stages[-1][1] if self.option.thresholds else self,
                images,
                vectors_at(None, images),
            )

    @cached_property
    def stages(self) -> list[tuple[int | None, "Predictor"]]:
        """A flat predictor for each side, and for None, the full one. All share one calibration."""
        saved, number = self.saved, self.saved.searches.options.index(self.option)
        only_flat = SearchOptions.flat_alone(len(self.names))
        full = saved._replace(
            searches=only_flat, calibrations=saved.calibrations[number:], sizes=()
        )
        models: dict[int | None, SavedModel] = {
            size.side: full._replace(scoring=size.scoring, flat=size.flat, extent=size.extent)
            for size in saved.sizes
        }
        return [
            (side, Predictor(own, 1, self.confidence))
            for side, own in (models | {None: full}).items()
        ]

    def _read(self, paths: list[str], threads: int) -> tuple[list, VectorsAt]:
        """Each file as an array or an error, and the way from those arrays to vectors."""
        settings, vocabulary = self.saved.settings, self.saved.vocabulary
        if not self.option.thresholds:
            found = list(extract(settings["features"], settings, vocabulary, paths, threads))
            return found, lambda side, images: np.array([found[n] for n in images])
        from vistax.features.network import read

        network = network_of(settings, vocabulary)
        crops: list = read(network, paths, threads, scale_in(vocabulary))

        def vectors_at(side: int | None, images: np.ndarray) -> np.ndarray:
            outputs = network.run([crops[n] for n in images], threads, side)
            return np.array(list(map(unit_length, outputs)))

        return crops, vectors_at

    def predict_vectors(self, path: str | Path, top: int = 1) -> Iterator[Answer]:
        """For a model of precomputed features: the answers for the rows of an .npy or .npz."""
        return self.answers(*extract_file(self.saved.vocabulary, path), top)

    def answers(self, paths: Sequence[str], vectors: np.ndarray, top: int = 1) -> Iterator[Answer]:
        """For vectors as the workflow makes them."""
        step = BATCH if self._search and top == 1 else CHUNK
        for start in range(0, len(paths), step):
            yield from self._answers(
                paths[start : start + step], vectors[start : start + step], top
            )

    def classify(self, vectors: np.ndarray, top: int = 1) -> Candidates:
        """The best categories that the search finds, as numbers, with no clutter detector."""
        if self._search is None:
            parts = (Candidates.of(self.scores(part), top) for part in batches(vectors, CHUNK))
            return Candidates(*map(np.vstack, zip(*parts, strict=True)))
        with self._lock:
            return self._search.classify(vectors, self.option.limit, top=top)

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(vectors, categories) every flat classifier's score."""
        with self._lock:
            return np.concatenate([self._flat.scores(batch) for batch in batches(vectors)])

    def interest(self, vectors: Rows) -> np.ndarray:
        """(vectors,) the clutter detector's margins, which are below 0 for clutter."""
        with self._lock:
            return self._gate.scores(vectors) if self._gate else np.zeros(len(vectors))

    def holds(self, vectors: Rows, best: np.ndarray | None = None) -> np.ndarray:
        """(vectors,) whether each lies within the extent of the training images."""
        extent, parts = self.saved.extent, self.saved.settings["match"]
        return extent.holds(vectors, parts, best) if extent else np.ones(len(vectors), bool)

    def judge(self, vectors: np.ndarray, found: Candidates) -> Verdicts | None:
        if self.calibration is None:
            return None
        return self.calibration.judge(
            found,
            self.holds(vectors, found.best),
            self.saved.taxonomy,
            self.confidence,
            self._threshold,
        )

    def lineage(self, category: str) -> list[str]:
        """The names of the groups from the top of the taxonomy down to the category."""
        tree, steps = self.saved.taxonomy, [category]
        node = self._numbers[category]
        while tree.labels and (node := tree.parents[node]) != tree.root:
            steps.append(tree.labels[node])
        return steps[::-1]

    def _members(self, node: int) -> list[str]:
        tree = self.saved.taxonomy
        start = tree.starts[node]
        return [] if node == tree.root else self._names_in_order[start : start + tree.sizes[node]]

    @cached_property
    def _names_in_order(self) -> list[str]:
        return [self.names[category] for category in self.saved.taxonomy.order.tolist()]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def _answers(self, paths: Sequence[str], vectors: np.ndarray, top: int) -> Iterator[Answer]:
        found, tree = self.classify(vectors, CANDIDATES), self.saved.taxonomy
        shown = self._with_runners_up(vectors, found, top)
        verdicts, margins = self.judge(vectors, found), self.interest(vectors)
        probabilities = verdicts and verdicts.probabilities.of(shown.categories)
        for k, path in enumerate(paths):
            names = [self.names[category] for category in shown.categories[k]]
            answer = Answer(path, names, shown.scores[k].tolist())
            if margins[k] < 0:
                answer = Answer(path, [CLUTTER], [-float(margins[k])], is_clutter=True)
            if verdicts is not None and probabilities is not None:
                node = tree.root if answer.is_clutter else verdicts.nodes[k]
                said, kind = answer_and_kind(tree, node)
                answer = answer._replace(
                    probabilities=None if answer.is_clutter else probabilities[k].tolist(),
                    familiarity=float(verdicts.familiarity[k]),
                    answer=said,
                    kind=kind,
                    members=self._members(node),
                )
            yield answer

    def _with_runners_up(self, vectors: np.ndarray, found: Candidates, top: int) -> Candidates:
        """The answer, then the best of all other categories, whether or not a search met them."""
        if top == 1 or (self._search is None and top <= CANDIDATES):
            return Candidates(found.categories[:, :top], found.scores[:, :top])
        scores = self.scores(vectors)
        keys = scores.copy()
        keys[np.arange(len(keys)), found.best] = np.inf
        categories = top_k(keys, top)
        return Candidates(categories, np.take_along_axis(scores, categories, axis=1))
