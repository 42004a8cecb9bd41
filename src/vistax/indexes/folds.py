"""Flat classifiers that were trained without some of the training images."""

from collections.abc import Iterator

import numpy as np

from vistax.classify.model import Model
from vistax.classify.training_set import TrainingSet
from vistax.dataset.draws import NEVER
from vistax.seeds import generator

Without = frozenset[int]


class Folds:
    """Validating on either of two folds needs the model without both, so models are kept."""

    def __init__(self, training: TrainingSet, flat: Model, rng: np.random.Generator) -> None:
        self.learner, self.labels = training.learner, training.images.labels
        self.folds = training.images.folds(rng, left_out=2)
        self._seed = int(rng.integers(2**63))
        self._models: dict[Without, Model] = {frozenset(): flat}

    def rows(self, without: Without) -> np.ndarray:
        return np.flatnonzero(~np.isin(self.folds, list(without)))

    def model(self, without: Without) -> Model:
        if without not in self._models:
            rows, rng = self.rows(without), generator(self._seed, *sorted(without))
            self._models[without] = self.learner.fit(rows, self.labels[rows], rng)
        return self._models[without]

    def held_out(self, without: Without) -> Iterator[tuple[np.ndarray, Model]]:
        """Each other fold's rows, with a model that has not seen them wherever there is one."""
        for fold in np.unique(self.folds).tolist():
            if fold not in without:
                unseen = without if fold == NEVER else without | {fold}
                yield np.flatnonzero(self.folds == fold), self.model(unseen)
