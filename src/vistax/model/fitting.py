"""The steps that fit a model, in a row. The workflow runs the same steps, each as a job."""

from vistax.arrays import Rows
from vistax.classify.folds import Folds
from vistax.classify.training_set import TrainingSet
from vistax.indexes.options import SearchOptions
from vistax.indexes.tuning import tune
from vistax.model.assembly import Fitted
from vistax.model.fold_trees import FoldTrees, fold_affinities, half_affinities
from vistax.model.validated import fit_and_validate
from vistax.taxonomy.learning import learn_taxonomy
from vistax.taxonomy.trial_settings import LearningSettings, runs_trials


def fit_model(
    training: TrainingSet, vectors: Rows, method: str, settings: LearningSettings
) -> Fitted:
    """A model of one stage. `vistax.model.early_stages` adds others, given their vectors."""
    training, flat, held_out = fit_and_validate(training, Folds.of(training))
    count, classifier = len(training.images.names), training.settings["classifier"]
    has_trials = runs_trials(count, classifier, "all")
    in_place_of_trials = None if has_trials else held_out.random
    tree = learn_taxonomy(training, method, settings, training.rng, in_place_of_trials)
    affinities = (
        fold_affinities(training) if has_trials else half_affinities(training, held_out.random)
    )
    fold_trees = FoldTrees.grow(affinities, tree, method, settings)
    # A blend's time goes into its kernels, which no search can spare.
    is_blend = classifier == "blend"
    searches = SearchOptions.flat_alone(count) if is_blend else tune(training, vectors, flat)
    return Fitted(training, vectors, flat, held_out, searches, tree, fold_trees)
