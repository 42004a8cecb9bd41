"""The last step of a fit: calibrate each way of classifying, and keep what answering needs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from vistax.arrays import ChosenRows, Rows
from vistax.classify.held_out import CrossValidation
from vistax.classify.model import Model
from vistax.classify.training_set import TrainingSet
from vistax.features.extract import extract
from vistax.features.pictures import all_readable
from vistax.features.viewing import Viewing
from vistax.indexes.options import SearchOptions
from vistax.model.calibration import Calibration, calibration_sample
from vistax.model.familiarity import Region, empty_pictures, representatives
from vistax.model.file import Arrays, ModelSettings, SavedModel
from vistax.model.fold_trees import FoldTrees
from vistax.model.stage import Stage
from vistax.taxonomy.tree import Tree


class Fitted(NamedTuple):
    """The first four are those of the last stage."""

    training: TrainingSet
    vectors: Rows  # the training images'
    flat: Model
    held_out: CrossValidation  # by the flat classifier
    searches: SearchOptions
    tree: Tree  # with its groups named
    fold_trees: FoldTrees
    early_stages: Sequence[Stage] = ()

    def saved(self, settings: Mapping[str, Any], vocabulary: Arrays, gate: Arrays) -> SavedModel:
        """Only the searches that are the fastest at one of a few values of `keep` are stored."""
        searches = self.searches.only(self.searches.for_keeps(settings["keep"]))
        parts, images = self.training.settings["match"], self.training.images
        few = representatives(images.labels)
        region = Region.of(self.vectors, parts)
        region = region.reaching(ChosenRows(self.vectors, few), images.labels[few], parts)
        options = searches.options if len(self.held_out.without(images.unfair).random.rows) else []
        scored = (self.searches.held_out_by(option, self.held_out) for option in options)
        samples = [calibration_sample(each.without(images.unfair)) for each in scored]
        is_inside = inside_while_held_out(region, self.vectors, parts, self.held_out, samples)
        calibrations = [
            Calibration.fit(sample, is_inside, self.fold_trees, images.fair_sizes)
            for sample in samples
        ]
        counts = dict(zip(("images", "length"), self.vectors.shape, strict=True))
        last = Stage((), *self.training.detached(self.flat), region, None, searches.indexes)
        return SavedModel(
            cast(ModelSettings, {**settings, **counts}),
            vocabulary,
            [*self.early_stages, last],
            searches.options,
            calibrations,
            self.tree,
            gate,
            images.fair_sizes,
        )


def inside_while_held_out(
    region: Region,
    vectors: Rows,
    parts: Any,
    held_out: CrossValidation,
    needed: Sequence[CrossValidation],
) -> np.ndarray:
    """(training images,) whether each lies in the region of the category that it was taken for.
    It is worked out only for the images in `needed`."""
    is_inside, random = np.zeros(len(vectors), bool), held_out.random
    rows = np.concatenate([random.rows[:0], *(kind.rows for each in needed for kind in each)])
    if len(rows := np.intersect1d(rows, random.rows)):
        best = random.candidates.best[np.searchsorted(random.rows, rows)]
        is_inside[rows] = region.holds(ChosenRows(vectors, rows), parts, best)
    return is_inside


def for_pictures(saved: SavedModel, training: Rows | None = None) -> SavedModel:
    """A model whose settings and vocabulary are those of image features, completed: its last stage
    knows its views, and blank pictures and noise are unfamiliar whatever their scores."""
    settings, (*early, last) = saved.settings, saved.stages
    if last.region is None or not saved.takes_pictures:
        return saved
    vectors = extract(settings["features"], settings, saved.vocabulary, empty_pictures())
    region = last.region.without(np.stack(list(all_readable(vectors))), settings["match"], training)
    views = Viewing.within(saved.vocabulary).views if "encoder" in saved.vocabulary else ()
    return saved._replace(stages=[*early, last._replace(views=views, region=region)])
