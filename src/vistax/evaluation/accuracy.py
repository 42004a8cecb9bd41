"""How a saved model does on images that it has not learned from: the tables behind its claims."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vistax.arrays import Rows
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.classify.model import batches
from vistax.collection.dataset.labelled import Dataset
from vistax.model.assembly import inside_while_held_out
from vistax.model.calibration import DEFAULT_CONFIDENCE, Calibration, Verdicts, answer_and_kind
from vistax.model.fold_trees import FoldTrees
from vistax.model.promise import contains
from vistax.search.predictor import CLUTTER, Predictor, VectorsOf
from vistax.search.stages import Findings
from vistax.taxonomy.tree import Tree

CONFIDENCES = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.925, 0.95, 0.975, 0.99)
MIN_COVERED = 0.9  # of the held-out images, for a search's own answers to stand for all
SMALL_GROUP = 8  # categories
PREDICTION_COLUMNS = (
    *("path", "category", "predicted", "score"),
    *("probability", "familiarity", "answer", "kind", "not_wrong"),
)
RELIABILITY_COLUMNS = (
    *("confidence", "not_wrong", "single_category", "unknown"),
    *("small_group", "images", "supported"),
    *("image_not_wrong", "image_single_category", "image_unknown", "image_small_group"),
)


class CalibratedPart(NamedTuple):
    """A calibration and a taxonomy, with the scored images that neither has seen."""

    images: np.ndarray
    calibration: Calibration
    tree: Tree


class Evaluation(NamedTuple):
    images: Dataset
    scored: HeldOut  # its rows are among `images`
    is_inside: np.ndarray  # (scored,) the region of the training images
    interest: np.ndarray  # (scored,) the clutter detector's margins
    calibrated: Sequence[CalibratedPart]
    # Where `scored` is flat's and the model searches: the share of flat accuracy that it keeps.
    search_share: float = 1.0
    apart: HeldOut | None = None  # the scores with similar images held out together, if any

    @classmethod
    def on_test_images(cls, model: Predictor, test: Dataset, vectors_of: VectorsOf) -> "Evaluation":
        rows = np.arange(len(test))
        found = Findings.join([model.find(batch, vectors_of) for batch in batches(rows)])
        calibration, tree = model.calibration, model.saved.taxonomy
        parts = [CalibratedPart(rows, calibration, tree)] if calibration else []
        scored = HeldOut(rows, test.labels, *found.candidates)
        return cls(test, scored, found.is_inside, found.interest, parts)

    @classmethod
    def by_cross_validation(
        cls,
        model: Predictor,
        training: Dataset,
        vectors: Rows,
        held_out: CrossValidation,
        by_flat: CrossValidation,
        trees: FoldTrees,
    ) -> "Evaluation":
        """For a model that learned from every image. Its own calibration has seen these scores,
        so each fold of them is judged by one that is fitted to the others.

        In a large collection, a search's `held_out` is only a sample. Every image is then judged
        `by_flat`, and the accuracy is lowered by what the search lost on its sample.
        """
        share, region = 1.0, model.last_stage.stage.region
        if len(held_out.random.rows) < MIN_COVERED * len(by_flat.random.rows):
            held_out, share = by_flat, min(1.0, model.option.share)
        assert region is not None  # only a file of format 1 has none
        match, rows, parts = model.saved.settings["match"], held_out.random.rows, []
        is_inside = inside_while_held_out(region, vectors, match, by_flat, [held_out])
        for own, tree in trees.parts(rows):
            if not own.all():
                calibration = Calibration.fit(
                    held_out.without(rows[own]), is_inside, trees, training.fair_sizes
                )
                parts.append(CalibratedPart(np.flatnonzero(own), calibration, tree))
        apart = held_out.apart if len(held_out.apart.rows) else None
        return cls(
            training, held_out.random, is_inside[rows], np.zeros(len(rows)), parts, share, apart
        )

    def accuracy(self, mix: np.ndarray | None = None) -> dict[str, Any]:
        """`accuracy` is the average category's, and `image_accuracy` the share of the images. The
        `low` ones are the same with similar images held out together, and the `collection` ones
        under the `mix`, which is the number of images in each of the collection's categories."""
        scored, apart = self.scored, self.apart
        has_mix = mix is not None and self.calibrated
        tests = {
            "": (scored, scored.is_right & (self.interest >= 0)) if len(scored.rows) else None,
            "low_": (apart, apart.is_right) if apart else None,
            "collection_": (scored, self._right_under(np.asarray(mix))) if has_mix else None,
        }
        figures: dict[str, float | None] = {}
        for prefix, test in tests.items():
            shares = (test[0].weights @ test[1], test[1].mean()) if test else (None, None)
            for key, share in zip(("accuracy", "image_accuracy"), shares, strict=True):
                figures[prefix + key] = share and round(self.search_share * float(share), 6)
        return {
            "accuracy": figures["accuracy"],
            "search_share": self.search_share,
            "tested_images": len(scored.rows),
            "tested_categories": len(np.unique(scored.labels)),
        } | figures

    def predictions(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for k, row in enumerate(self.scored.rows):
            best = self.images.names[self.scored.categories[k, 0]], self.scored.scores[k, 0]
            name, score = (CLUTTER, -self.interest[k]) if self.interest[k] < 0 else best
            guess = {"predicted": name, "score": round(float(score), 5)}
            rows.append(dict.fromkeys(PREDICTION_COLUMNS) | dict(self.images.rows[row]) | guess)
        for part in self.calibrated:
            verdicts = self._verdicts(part, DEFAULT_CONFIDENCE)
            not_wrong = contains(part.tree, verdicts.nodes, self.scored.labels[part.images])
            for k, image in enumerate(part.images):
                cells = rows[image]
                cells["probability"] = round(float(verdicts.probabilities.listed[k, 0]), 4)
                cells["familiarity"] = round(float(verdicts.familiarity[k]), 4)
                cells["answer"], cells["kind"] = answer_and_kind(part.tree, verdicts.nodes[k])
                cells["not_wrong"] = int(not_wrong[k])
        return rows

    def reliability(self) -> Iterator[dict[str, Any]]:
        """Shares in the average category, and in the `image` columns, shares of the images."""
        count = len(self.scored.rows)
        weights = np.stack([self.scored.weights, np.ones(count) / count])
        for confidence in CONFIDENCES if self.calibrated else ():
            shares = np.zeros((2, 4))
            for part in self.calibrated:
                nodes, tree = self._verdicts(part, confidence).nodes, part.tree
                not_wrong = contains(tree, nodes, self.scored.labels[part.images])
                sizes, unknown = tree.sizes[nodes], nodes == tree.root
                kinds = not_wrong, sizes == 1, unknown, ~unknown & (sizes <= SMALL_GROUP)
                shares += weights[:, part.images] @ np.transpose(kinds)
            supported = all(
                part.calibration.promise.supports(confidence) for part in self.calibrated
            )
            by_category, by_image = shares.round(6)
            cells = confidence, *by_category, count, int(supported), *by_image
            yield dict(zip(RELIABILITY_COLUMNS, cells, strict=True))

    def _right_under(self, mix: np.ndarray) -> np.ndarray:
        """(scored,) whether the best guess is right, if the categories are as common as this."""
        right = self.scored.is_right
        for own, calibration, _ in self.calibrated:
            found = calibration.softmax.probabilities(self.scored.only(own).candidates, len(mix))
            right[own] = found.under(mix).categories[:, 0] == self.scored.labels[own]
        return right & (self.interest >= 0)

    def _verdicts(self, part: CalibratedPart, confidence: float) -> Verdicts:
        own, tree = part.images, part.tree
        found = self.scored.only(own).candidates
        verdicts = part.calibration.judge(found, self.is_inside[own], tree, confidence)
        return verdicts._replace(nodes=np.where(self.interest[own] < 0, tree.root, verdicts.nodes))
