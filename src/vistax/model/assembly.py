"""The last step of a fit: calibrate each way of classifying, and keep what answering needs."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from vistax.arrays import ChosenRows, Rows
from vistax.classify.held_out import HeldOut
from vistax.classify.model import Model
from vistax.classify.training_set import TrainingSet
from vistax.features.extract import extract
from vistax.features.pictures import all_readable
from vistax.indexes.options import SearchOptions
from vistax.model.calibration import Calibration, calibration_sample
from vistax.model.familiarity import Extent, empty_pictures, representatives
from vistax.model.file import Arrays, ModelSettings, SavedModel
from vistax.model.fold_trees import FoldTrees
from vistax.taxonomy.tree import Tree


class Fitted(NamedTuple):
    training: TrainingSet
    vectors: Rows  # the training images'
    flat: Model
    held_out: HeldOut  # by the flat classifier
    searches: SearchOptions
    tree: Tree  # with its groups named
    fold_trees: FoldTrees

    def saved(self, settings: Mapping[str, Any], vocabulary: Arrays, gate: Arrays) -> SavedModel:
        """Only the searches that are the fastest at one of a few values of `keep` are stored."""
        searches = self.searches.only(self.searches.for_keeps(settings["keep"]))
        parts = self.training.settings["match"]
        few = representatives(labels := self.training.images.labels)
        extent = Extent.of(self.vectors, parts)
        extent = extent.reaching(ChosenRows(self.vectors, few), labels[few], parts)
        options = searches.options if len(self.held_out.rows) else []
        samples = [calibration_sample(self.searches.held_out_by(o, self.held_out)) for o in options]
        is_inside = np.zeros(len(self.vectors), bool)  # known only for the images that need it
        if samples:
            rows = np.unique(np.concatenate([sample.rows for sample in samples]))
            best = self.held_out.candidates.best[np.searchsorted(self.held_out.rows, rows)]
            is_inside[rows] = extent.holds(ChosenRows(self.vectors, rows), parts, best)
        evidence = is_inside, self.fold_trees, self.training.images.sizes
        calibrations = [Calibration.fit(sample, *evidence) for sample in samples]
        sizes = dict(zip(("images", "length"), self.vectors.shape, strict=True))
        stored = cast(ModelSettings, {**settings, **sizes})
        classifier = self.training.detached(self.flat)
        return SavedModel(
            stored, vocabulary, *classifier, searches, self.tree, gate, calibrations, extent
        )


def knowing_empty_pictures(saved: SavedModel, training: Rows | None = None) -> SavedModel:
    """The model, for which blank pictures and noise are now unfamiliar whatever their scores."""
    settings = saved.settings
    if saved.extent is None or settings["features"] == "precomputed":
        return saved
    vectors = extract(settings["features"], settings, saved.vocabulary, empty_pictures())
    empty = np.stack(list(all_readable(vectors)))
    return saved._replace(extent=saved.extent.without(empty, settings["match"], training))
