"""The steps that fit a model, in a row. The workflow runs the same steps, each as a job."""

import numpy as np

from vistax.classify.held_out import held_out_scores
from vistax.classify.training_set import TrainingSet
from vistax.indexes.tuning import tune
from vistax.model.assembly import Fitted
from vistax.model.fold_trees import FoldTrees, fold_affinities
from vistax.taxonomy.learning import learn_taxonomy
from vistax.taxonomy.trial_settings import LearningSettings


def fit_model(
    training: TrainingSet, vectors: np.ndarray, method: str, settings: LearningSettings
) -> Fitted:
    flat, held_out = training.fit(training.rng("flat")), held_out_scores(training)
    tree = learn_taxonomy(training, method, settings, training.rng, held_out)
    fold_trees = FoldTrees.grow(fold_affinities(training), tree, method, settings)
    return Fitted(
        training, vectors, flat, held_out, tune(training, vectors, flat), tree, fold_trees
    )
