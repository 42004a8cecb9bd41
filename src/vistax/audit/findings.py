"""The whole audit of a collection, and its tables."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from vistax.audit.categories import SAME, compare_categories
from vistax.audit.evidence import Evidence
from vistax.audit.labels import doubt_labels
from vistax.audit.strangers import strangeness
from vistax.classify.held_out import HeldOut
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.labelled import Dataset
from vistax.model.familiarity import Ranking

LABEL_COLUMNS = ("path", "category", "suggested", "probability", "suspect")
OUTLIER_COLUMNS = ("path", "category", "familiarity")
MIN_SUSPECT = 0.2  # the probability of a wrong label from which an image is worth a look
Row = dict[str, Any]


class Findings(NamedTuple):
    """Each array is (images,). An image that could not be scored has no suggestion, which is -1,
    and no doubt falls on it."""

    images: Dataset
    probability: np.ndarray  # that the label is wrong
    suggested: np.ndarray  # the likeliest category other than the label
    is_outlier: np.ndarray
    familiarity: np.ndarray
    pairs: list[Row]  # the rows of categories.tsv
    held_out_accuracy: float | None  # the share of held-out images whose best guess is their label

    def label_rows(self) -> Iterator[Row]:
        """Every image, the most suspect first."""
        names, paths, labels = (*self.images.names, ""), self.images.paths, self.images.labels
        for k in np.argsort(-self.probability, kind="stable"):
            chance, is_suspect = f"{self.probability[k]:.4f}", self.probability[k] >= MIN_SUSPECT
            values = paths[k], names[labels[k]], names[self.suggested[k]], chance, int(is_suspect)
            yield dict(zip(LABEL_COLUMNS, values, strict=True))

    def outlier_rows(self) -> Iterator[Row]:
        """The least familiar first."""
        outliers = np.flatnonzero(self.is_outlier)
        for k in outliers[np.argsort(self.familiarity[outliers], kind="stable")]:
            yield {**self.images.rows[k], "familiarity": f"{self.familiarity[k]:.4f}"}

    def summary(self) -> Row:
        same, accuracy = sum(pair["verdict"] == SAME for pair in self.pairs), self.held_out_accuracy
        return {
            "images": len(self.images),
            "estimated_wrong": round(float(self.probability.sum())),
            "suspects": int((self.probability >= MIN_SUSPECT).sum()),
            "outliers": int(self.is_outlier.sum()),
            "same": same,
            "look_alike": len(self.pairs) - same,
            "unchecked": int((self.suggested < 0).sum()),
            "held_out_accuracy": None if accuracy is None else round(accuracy, 4),
        }


def audit(training: TrainingSet, held_out: HeldOut) -> Findings:
    """`held_out` is `held_out_scores(training)`."""
    images, count = training.images, len(training.images.names)
    probability, familiarity = np.zeros(len(images)), np.ones(len(images))
    suggested, is_outlier = np.full(len(images), -1), np.zeros(len(images), bool)
    if not len(held_out.rows):
        return Findings(images, probability, suggested, is_outlier, familiarity, [], None)
    evidence = Evidence.gather(training, held_out)
    doubts = doubt_labels(
        evidence, strangeness(evidence, count), images.sizes, training.rng("audit_sample")
    )
    probability[evidence.rows], suggested[evidence.rows] = doubts.wrong, doubts.suggested
    is_outlier[evidence.rows] = doubts.nowhere > 0.5
    everywhere = np.ones(len(held_out.rows), bool)
    familiarity[held_out.rows] = Ranking.of(held_out, held_out.weights, everywhere, count)[1]
    # A few wrong labels do not make two categories alike.
    pairs = compare_categories(evidence.only(evidence.can_check & (doubts.wrong < 0.9)), images)
    accuracy = float((held_out.candidates.best == held_out.labels).mean())
    return Findings(images, probability, suggested, is_outlier, familiarity, pairs, accuracy)
