"""From a training set to a taxonomy: confusion trials, their affinity, and a tree."""

from collections.abc import Callable
from importlib import import_module

import numpy as np
from scipy import sparse

from vistax.classify.held_out import HeldOut
from vistax.classify.training_set import TrainingSet
from vistax.taxonomy.affinity import Evidence
from vistax.taxonomy.confusion import as_trials, run_trial
from vistax.taxonomy.divisive import grow, symmetric
from vistax.taxonomy.methods import METHODS, build_tree
from vistax.taxonomy.naming import named
from vistax.taxonomy.tree import Tree
from vistax.taxonomy.trial_settings import REESTIMATING, LearningSettings

Streams = Callable[..., np.random.Generator]  # as `TrainingSet.rng`


def learn_taxonomy(
    training: TrainingSet,
    method: str,
    settings: LearningSettings,
    rng: Streams,
    held_out: HeldOut | None = None,
) -> Tree:
    """The workflow's rules `confusion_trial`, `affinity` and `groups`, one after another.

    `held_out` scores, if there are any, stand in for the trials.
    """
    affinity = _affinity(training, settings, rng, held_out)
    tree = group_categories(training, method, affinity, rng("groups", method=method), settings)
    return named(tree, affinity)


def group_categories(
    training: TrainingSet,
    method: str,
    affinity: sparse.csr_array,
    rng: np.random.Generator,
    settings: LearningSettings,
) -> Tree:
    """With `reestimate`, each node below the root runs new trials on its own categories."""
    names, entry = training.images.names, METHODS[method]
    if not (settings["reestimate"] and method in REESTIMATING):
        return build_tree(method, affinity, names, rng, settings)
    split = import_module(entry.module).splitter(rng, branches=settings["branches"])

    def split_afresh(among: sparse.csr_array, members: np.ndarray) -> np.ndarray:
        if len(members) < len(names):
            own = training.only(np.flatnonzero(np.isin(training.images.labels, members)))
            among = symmetric(_affinity(own, settings, lambda *_, **__: rng))
        return split(among, members)

    return grow(affinity, names, split_afresh)


def _affinity(
    training: TrainingSet, settings: LearningSettings, rng: Streams, held_out: HeldOut | None = None
) -> sparse.csr_array:
    if settings["affinity"] == "kernel":
        return Evidence(training.images, settings, kernel=training.data).affinity()
    if held_out:
        return Evidence(training.images, settings, as_trials(held_out)).affinity()
    trials = [
        run_trial(training, settings["nver"], settings["nskip"], rng("confusion_trial", trial=k))
        for k in range(settings["trials"])
    ]
    return Evidence(training.images, settings, trials).affinity()
