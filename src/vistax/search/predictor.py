"""From image files to answers, with a saved model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vistax.classify.model import BATCH, batches
from vistax.collection.decoding.decode import UnreadableImage
from vistax.errors import UserError
from vistax.features.embedding import as_recorded
from vistax.features.extract import CHUNK, extract, extract_file
from vistax.features.viewing import Views
from vistax.model.calibration import DEFAULT_CONFIDENCE, Verdicts, answer_and_kind
from vistax.model.file import SavedModel, read_model
from vistax.model.make_up import MakeUp
from vistax.model.mix import MIXES
from vistax.search.stages import Findings, StageClassifier

CLUTTER = "clutter"
SEARCHED_AT_ONCE = 256
UNFAMILIAR, UNSURE = "unfamiliar", "unsure"  # why an answer is unknown
# From a stage's views and some images' numbers to their vectors.
VectorsOf = Callable[[Views, np.ndarray], np.ndarray]


class Answer(NamedTuple):
    """The last six fields are None where the model has no calibration, as in format 1."""

    path: str
    categories: list[str]  # the best first
    scores: list[float]  # the flat classifier's; for clutter, the detector's
    is_clutter: bool = False
    probabilities: list[float] | None = None  # that each of the categories is right
    familiarity: float | None = None
    answer: str | None = None  # a category, a group of them, or "unknown"
    kind: str | None = None  # "category", "group" or "unknown"
    members: list[str] | None = None  # the answer's categories
    reason: str | None = None  # for "unknown": "unfamiliar", "unsure" or "clutter"


class Chunk(NamedTuple):
    """Some images in their order, and what was found for those that could be read."""

    images: Sequence[str | UnreadableImage]
    findings: Findings


class Predictor:
    """`keep` is the share of flat accuracy to keep: by default, what the model was saved with.
    `confidence` is the share of images whose `answer` is promised not to be wrong. `mix` is how
    common the categories are taken to be: `equal`, as in the `collection`, or as in the `batch`."""

    def __init__(
        self,
        saved: SavedModel,
        keep: float | None = None,
        confidence: float = DEFAULT_CONFIDENCE,
        mix: str = MIXES[0],
    ) -> None:
        if keep is not None and not 0 < keep <= 1:
            raise UserError(f"keep is {keep}: give a share above 0 and at most 1, such as 0.98.")
        if not 0 < confidence < 1:
            raise UserError(f"confidence is {confidence}: give a share below 1, such as 0.95.")
        _require_mix(mix, saved)
        self.saved, self.names = saved, saved.taxonomy.names
        self.keep, self.confidence, self.mix = keep, confidence, mix
        self.option = saved.searches.choose(keep or saved.settings["keep"])
        number = saved.options.index(self.option)
        self.calibration = saved.calibrations[number] if saved.calibrations else None
        # The stages in use, each with the probability at which it answers. The last always answers.
        thresholds = zip(saved.stages, self.option.thresholds, strict=False)
        used = [*((stage, t) for stage, t in thresholds if t <= 1), (saved.stages[-1], None)]
        self.stages = [(StageClassifier(saved, stage, self.option), t) for stage, t in used]
        self.last_stage = self.stages[-1][0]

    def __reduce__(self) -> tuple[type, tuple]:
        """For scikit-learn, which copies estimators between processes: tables are made anew."""
        return Predictor, (self.saved, self.keep, self.confidence, self.mix)

    @classmethod
    def load(
        cls,
        path: str | Path,
        keep: float | None = None,
        confidence: float = DEFAULT_CONFIDENCE,
        mix: str = MIXES[0],
    ) -> "Predictor":
        return cls(read_model(path), keep, confidence, mix)

    @cached_property
    def for_vectors(self) -> "Predictor":
        """Without the early stages. Vectors that a caller gives are those of the last one."""
        return Predictor(self.saved, 1, self.confidence, self.mix) if len(self.stages) > 1 else self

    def predict(
        self, paths: Iterable[str | Path], top: int = 1, threads: int = 1
    ) -> Iterator[Answer | UnreadableImage]:
        """One answer or one error for each image file, in order."""
        return self.answers_to(self.read(paths, top, threads), top)

    def predict_vectors(self, path: str | Path, top: int = 1) -> Iterator[Answer]:
        """For a model of precomputed features: the answers for the rows of an .npy or .npz."""
        return self.answers(*extract_file(self.saved.vocabulary, path), top)

    def answers(self, paths: Sequence[str], vectors: np.ndarray, top: int = 1) -> Iterator[Answer]:
        """For vectors as the workflow makes them."""
        model = self.for_vectors
        found = model.answers_to(model.read_vectors(paths, vectors, top), top)
        return (answer for answer in found if isinstance(answer, Answer))

    def read(self, paths: Iterable[str | Path], top: int = 1, threads: int = 1) -> Iterator[Chunk]:
        """Take image files through the stages, some at a time."""
        waiting = map(str, paths)
        # A search is fastest in large batches, and a network so slow that nobody would notice.
        is_quick = self.last_stage.searches and "encoder" not in self.saved.vocabulary
        while chunk := list(islice(waiting, SEARCHED_AT_ONCE if is_quick else CHUNK)):
            errors, vectors_of = self._opened(chunk, threads)
            readable = np.array([k for k in range(len(chunk)) if k not in errors], int)
            images = [errors.get(k, path) for k, path in enumerate(chunk)]
            yield Chunk(images, self.find(readable, vectors_of, top))

    def read_vectors(
        self, names: Sequence[str], vectors: np.ndarray, top: int = 1
    ) -> Iterator[Chunk]:
        """The same for vectors of the last stage, to be judged by `for_vectors`."""
        for rows in batches(np.arange(len(names)), BATCH if top == 1 else CHUNK):
            yield Chunk(names[rows[0] : rows[-1] + 1], self.last_stage.find(vectors[rows], top))

    def find(self, images: np.ndarray, vectors_of: VectorsOf, top: int = 1) -> Findings:
        """Each of these images goes through the stages until one is sure enough."""
        waiting, places, parts = np.arange(len(images)), [], []
        for classifier, threshold in self.stages:
            if len(waiting):
                found = classifier.find(vectors_of(classifier.stage.views, images[waiting]), top)
                stays = np.ones(len(waiting), bool)
                if threshold is not None:
                    stays = (
                        classifier.stage.sureness(found.candidates, found.is_inside) >= threshold
                    )
                places.append(waiting[stays])
                parts.append(found.only(stays))
                waiting = waiting[~stays]
        return Findings.join(parts).only(np.argsort(np.concatenate([waiting, *places])))

    def judge(self, found: Findings, mix: np.ndarray | None = None) -> Verdicts | None:
        """`mix` is from `mix_of`. Clutter is `unknown`."""
        if self.calibration is None:
            return None
        tree, evidence = self.saved.taxonomy, (found.candidates, found.is_inside)
        verdicts = self.calibration.judge(*evidence, tree, self.confidence, mix, self._thresholds)
        return verdicts._replace(nodes=np.where(found.interest < 0, tree.root, verdicts.nodes))

    def mix_of(self, found: Findings) -> np.ndarray | None:
        """(categories,) how common each is taken to be among these images; None if all equally."""
        if self.mix != "batch":
            return self.saved.category_sizes if self.mix == "collection" else None
        return self.make_up(found.only(found.interest >= 0)).mix.shares

    def make_up(
        self,
        found: Findings,
        known: np.ndarray | None = None,
        rejected: Sequence[tuple[int, int]] = (),
    ) -> MakeUp:
        """For a model with a calibration. See `MakeUp`."""
        assert self.calibration is not None
        sizes, count = self.saved.category_sizes, len(self.names)
        if sizes is None:
            sizes = np.full(count, self.saved.settings.get("images", count) / count)
        return MakeUp(self.calibration, found.candidates, found.is_inside, sizes, known, rejected)

    def answers_to(
        self, chunks: Iterable[Chunk], top: int = 1
    ) -> Iterator[Answer | UnreadableImage]:
        """With the mix of the batch, no answer comes before every image has been seen."""
        seen = []
        if self.mix == "batch":
            seen = chunks = list(chunks)
        mix = self.mix_of(Findings.join([chunk.findings for chunk in seen]))
        for images, findings in chunks:
            answers = self._answers(
                [each for each in images if isinstance(each, str)], findings, mix, top
            )
            yield from (next(answers) if isinstance(each, str) else each for each in images)

    def lineage(self, category: str) -> list[str]:
        """The names of the groups from the top of the taxonomy down to the category."""
        tree, steps = self.saved.taxonomy, [category]
        node = self._numbers[category]
        while tree.labels and (node := tree.parents[node]) != tree.root:
            steps.append(tree.labels[node])
        return steps[::-1]

    def _opened(
        self, paths: list[str], threads: int
    ) -> tuple[dict[int, UnreadableImage], VectorsOf]:
        """The files that cannot be read, by their numbers, and the way to the others' vectors."""
        settings, vocabulary = self.saved.settings, self.saved.vocabulary
        if len(self.stages) > 1:
            from vistax.features.network import Batch

            batch = Batch(paths, as_recorded(settings, vocabulary), threads)
            return batch.errors, batch.vectors
        found = list(extract(settings["features"], settings, vocabulary, paths, threads))
        errors = {k: each for k, each in enumerate(found) if isinstance(each, UnreadableImage)}
        return errors, lambda views, images: np.array([found[k] for k in images])

    def _answers(
        self, paths: Sequence[str], found: Findings, mix: np.ndarray | None, top: int
    ) -> Iterator[Answer]:
        tree, verdicts = self.saved.taxonomy, self.judge(found, mix)
        categories, scores = (
            found.ranked if mix is not None else (each[:, :top] for each in found.ranked)
        )
        chances = verdicts.probabilities.of(categories) if verdicts else scores
        if mix is not None:
            order = np.argsort(-np.where(np.isfinite(scores), chances, -1), kind="stable")[:, :top]
            categories, scores, chances = (
                np.take_along_axis(a, order, 1) for a in (categories, scores, chances)
            )
        for k, path in enumerate(paths):
            answer = Answer(path, [self.names[each] for each in categories[k]], scores[k].tolist())
            if found.interest[k] < 0:
                answer = Answer(path, [CLUTTER], [-float(found.interest[k])], is_clutter=True)
            if verdicts:
                said, kind = answer_and_kind(tree, verdicts.nodes[k])
                reason = (
                    CLUTTER
                    if answer.is_clutter
                    else UNFAMILIAR
                    if verdicts.is_unfamiliar[k]
                    else UNSURE
                )
                answer = answer._replace(
                    probabilities=None if answer.is_clutter else chances[k].tolist(),
                    familiarity=float(verdicts.familiarity[k]),
                    answer=said,
                    kind=kind,
                    members=self._members(verdicts.nodes[k]),
                    reason=reason if kind == "unknown" else None,
                )
            yield answer

    def _members(self, node: int) -> list[str]:
        tree = self.saved.taxonomy
        start = tree.starts[node]
        return [] if node == tree.root else self._names_in_order[start : start + tree.sizes[node]]

    @cached_property
    def _thresholds(self) -> tuple[float, float] | None:
        return self.calibration.promise.thresholds(self.confidence) if self.calibration else None

    @cached_property
    def _names_in_order(self) -> list[str]:
        return [self.names[category] for category in self.saved.taxonomy.order.tolist()]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}


def _require_mix(mix: str, saved: SavedModel) -> None:
    if mix not in MIXES:
        raise UserError(f"mix is {mix!r}: give one of {', '.join(MIXES)}.")
    if mix != "equal" and not saved.calibrations:
        raise UserError(
            f"The mix {mix} needs probabilities, which this model lacks: train it again, with "
            "several images in each category."
        )
    if mix == "collection" and saved.category_sizes is None:
        raise UserError(
            "This model's file does not say how common its categories were: train it again, or "
            "use the mix batch."
        )
