"""How a saved model does on images that it has not learned from: the tables behind its claims."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from vistax.arrays import ChosenRows, Rows
from vistax.classify.held_out import CANDIDATES, HeldOut
from vistax.classify.model import batches
from vistax.collection.dataset.labelled import Dataset
from vistax.model.calibration import DEFAULT_CONFIDENCE, Calibration, Verdicts, answer_and_kind
from vistax.model.fold_trees import FoldTrees
from vistax.model.promise import contains
from vistax.search.predictor import CLUTTER, Predictor
from vistax.taxonomy.tree import Tree

CONFIDENCES = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975, 0.99)
MIN_COVERED = 0.9  # of the held-out images, for a search's own answers to stand for all
SMALL_GROUP = 8  # categories
PREDICTION_COLUMNS = (
    *("path", "category", "predicted", "score"),
    *("probability", "familiarity", "answer", "kind"),
)
RELIABILITY_COLUMNS = (
    *("confidence", "not_wrong", "single_category", "unknown"),
    *("small_group", "images", "supported"),
)


class CalibratedPart(NamedTuple):
    """A calibration and a taxonomy, with the scored images that neither has seen."""

    images: np.ndarray
    calibration: Calibration
    tree: Tree


class Evaluation(NamedTuple):
    images: Dataset
    scored: HeldOut  # its rows are among `images`
    is_inside: np.ndarray  # (scored,) the collection's extent
    interest: np.ndarray  # (scored,) the clutter detector's margins
    calibrated: Sequence[CalibratedPart]
    # Where `scored` is flat's and the model searches: the share of flat accuracy that it keeps.
    search_share: float = 1.0

    @classmethod
    def on_test_images(
        cls, model: Predictor, test: Dataset, vectors: Rows, smaller: Mapping[int, np.ndarray]
    ) -> "Evaluation":
        """`smaller` has the vectors at each of the model's smaller sides."""
        rows, parts, is_inside = np.arange(len(test)), [], np.ones(len(test), bool)
        for batch in batches(rows):
            routes = model.route(batch, lambda side, k: (smaller[side] if side else vectors)[k])
            for stage, own, seen in routes:
                if len(own):
                    parts.append((own, found := stage.classify(seen, CANDIDATES)))
                    is_inside[own], calibration = stage.holds(seen, found.best), stage.calibration
        calibrated = (
            [CalibratedPart(rows, calibration, model.saved.taxonomy)] if calibration else []
        )
        return cls(
            test, HeldOut.join(test.labels, parts), is_inside, model.interest(vectors), calibrated
        )

    @classmethod
    def by_cross_validation(
        cls,
        model: Predictor,
        training: Dataset,
        vectors: Rows,
        held_out: HeldOut,
        by_flat: HeldOut,
        trees: FoldTrees,
    ) -> "Evaluation":
        """For a model that learned from every image. Its own calibration has seen these scores,
        so each fold of them is judged by one that is fitted to the others.

        In a large collection, a search's `held_out` is only a sample. Every image is then judged
        `by_flat`, and the accuracy is lowered by what the search lost on its sample.
        """
        share = 1.0
        if len(held_out.rows) < MIN_COVERED * len(by_flat.rows):
            held_out, share = by_flat, min(1.0, model.option.share)
        is_inside, rows, calibrated = np.zeros(len(vectors), bool), held_out.rows, []
        if len(rows):
            is_inside[rows] = model.holds(ChosenRows(vectors, rows), held_out.candidates.best)
        for own, tree in trees.parts(rows):
            if not own.all():
                calibration = Calibration.fit(held_out.only(~own), is_inside, trees, training.sizes)
                calibrated.append(CalibratedPart(np.flatnonzero(own), calibration, tree))
        return cls(training, held_out, is_inside[rows], np.zeros(len(rows)), calibrated, share)

    def accuracy(self) -> dict[str, Any]:
        right = (self.scored.categories[:, 0] == self.scored.labels) & (self.interest >= 0)
        accuracy = self.search_share * float(self.scored.weights @ right)
        return {
            "accuracy": round(accuracy, 6) if len(right) else None,
            "search_share": self.search_share,
            "tested_images": len(right),
            "tested_categories": len(np.unique(self.scored.labels)),
        }

    def predictions(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for k, row in enumerate(self.scored.rows):
            best = self.images.names[self.scored.categories[k, 0]], self.scored.scores[k, 0]
            name, score = (CLUTTER, -self.interest[k]) if self.interest[k] < 0 else best
            guess = {"predicted": name, "score": round(float(score), 5)}
            rows.append(dict.fromkeys(PREDICTION_COLUMNS) | dict(self.images.rows[row]) | guess)
        for part in self.calibrated:
            probabilities, familiarity, nodes = self._verdicts(part, DEFAULT_CONFIDENCE)
            for k, image in enumerate(part.images):
                cells = rows[image]
                cells["probability"] = round(float(probabilities.listed[k, 0]), 4)
                cells["familiarity"] = round(float(familiarity[k]), 4)
                cells["answer"], cells["kind"] = answer_and_kind(part.tree, nodes[k])
        return rows

    def reliability(self) -> Iterator[dict[str, Any]]:
        """Shares of the images, with all categories taken as equally common."""
        weights = self.scored.weights
        for confidence in CONFIDENCES if self.calibrated else ():
            shares = np.zeros(4)
            for part in self.calibrated:
                nodes, tree = self._verdicts(part, confidence).nodes, part.tree
                not_wrong = contains(tree, nodes, self.scored.labels[part.images])
                sizes, unknown = tree.sizes[nodes], nodes == tree.root
                kinds = not_wrong, sizes == 1, unknown, ~unknown & (sizes <= SMALL_GROUP)
                shares += np.array(kinds) @ weights[part.images]
            supported = all(
                part.calibration.promise.supports(confidence) for part in self.calibrated
            )
            cells = confidence, *shares.round(6), len(self.interest), int(supported)
            yield dict(zip(RELIABILITY_COLUMNS, cells, strict=True))

    def _verdicts(self, part: CalibratedPart, confidence: float) -> Verdicts:
        own, tree = part.images, part.tree
        found = self.scored.only(own).candidates
        verdicts = part.calibration.judge(found, self.is_inside[own], tree, confidence)
        return verdicts._replace(nodes=np.where(self.interest[own] < 0, tree.root, verdicts.nodes))
