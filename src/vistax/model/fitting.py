"""The steps that fit a model, in a row. The workflow runs the same steps, each as a job."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from vistax.classify.model import Model
from vistax.classify.training_set import TrainingSet
from vistax.indexes.options import SearchOptions, pareto_front
from vistax.indexes.sizes import MANY
from vistax.indexes.tuning import tune
from vistax.model.file import Arrays, ModelSettings, SavedModel
from vistax.taxonomy.learning import learn_taxonomy
from vistax.taxonomy.tree import Tree
from vistax.taxonomy.trial_settings import LearningSettings


def fit_model(
    training: TrainingSet, vectors: np.ndarray, method: str, settings: LearningSettings
) -> tuple[Model, SearchOptions, Tree]:
    flat = training.fit(training.rng("flat"))
    many = len(training.images.names) > MANY
    tree = None if many else learn_taxonomy(training, method, settings, training.rng)
    return flat, *tune(training, vectors, flat, tree)


def assemble(
    training: TrainingSet,
    flat: Model,
    searches: SearchOptions,
    tree: Tree,
    settings: Mapping[str, Any],
    vocabulary: Arrays,
    gate: Arrays,
) -> SavedModel:
    """Only the searches that are best at some `keep` are stored."""
    best = searches.only(pareto_front(searches.options))
    return SavedModel(
        cast(ModelSettings, settings), vocabulary, *training.detached(flat), best, tree, gate
    )
