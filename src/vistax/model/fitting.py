"""The steps that fit a model, in a row. The workflow runs the same steps, each as a job."""

import numpy as np

from vistax.classify.held_out import held_out_scores
from vistax.classify.training_set import TrainingSet
from vistax.indexes.tuning import tune
from vistax.model.assembly import Fitted
from vistax.model.fold_trees import FoldTrees, fold_affinities, half_affinities
from vistax.taxonomy.learning import learn_taxonomy
from vistax.taxonomy.trial_settings import MAX_FOR_TRIALS, LearningSettings


def fit_model(
    training: TrainingSet, vectors: np.ndarray, method: str, settings: LearningSettings
) -> Fitted:
    flat, held_out = training.fit(training.rng("flat")), held_out_scores(training)
    tree = learn_taxonomy(training, method, settings, training.rng, held_out)
    has_trials = len(tree.names) <= MAX_FOR_TRIALS
    affinities = fold_affinities(training) if has_trials else half_affinities(training, held_out)
    fold_trees = FoldTrees.grow(affinities, tree, method, settings)
    return Fitted(
        training, vectors, flat, held_out, tune(training, vectors, flat), tree, fold_trees
    )
