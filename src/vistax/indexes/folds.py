"""Flat classifiers that were trained without some of the training images."""

from collections.abc import Iterator

import numpy as np

from vistax.classify.model import Model
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import NEVER

Without = frozenset[int]


class Folds:
    """Validating on either of two folds needs the model without both, so models are kept."""

    def __init__(self, training: TrainingSet, flat: Model) -> None:
        """The folds and their models are those of `held_out_scores`, but for the smallest
        categories, which cannot spare two folds."""
        self.training, self.learner, self.labels = (
            training,
            training.learner,
            training.images.labels,
        )
        self.folds = training.images.folds(training.rng("folds"), left_out=2)
        self._models: dict[Without, Model] = {frozenset(): flat}

    def rows(self, without: Without) -> np.ndarray:
        return np.flatnonzero(~np.isin(self.folds, list(without)))

    def model(self, without: Without) -> Model:
        if without not in self._models:
            rng = self.training.rng("fold", without=" ".join(map(str, sorted(without))))
            self._models[without] = self.training.fit(rng, self.rows(without))
        return self._models[without]

    def held_out(self, without: Without) -> Iterator[tuple[np.ndarray, Model]]:
        """Each other fold's rows, with a model that has not seen them wherever there is one."""
        for fold in np.unique(self.folds).tolist():
            if fold not in without:
                unseen = without if fold == NEVER else without | {fold}
                yield np.flatnonzero(self.folds == fold), self.model(unseen)
