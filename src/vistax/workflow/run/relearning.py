"""A training set whose features can be learned again from some of its images.

Features that learn from labels fit their training images better than new ones. So an image can
only be held out if the features, too, are learned without it.
"""

from dataclasses import replace

import numpy as np

from vistax.arrays import map_rows
from vistax.classify.training_set import TrainingSet
from vistax.features.combination import join_vectors
from vistax.features.methods import FEATURES, Combination, members, single
from vistax.features.storage.shards import Shards
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def training(job: Job) -> TrainingSet:
    """From the inputs of `inputs.relearning`, and the settings of `uses.relearning`."""
    found = loading.training(job)
    if "descriptors" not in job.input:
        return found
    images = loading.training_images(job)
    features = job.wildcards.get("features") or job.settings["features"]

    def member_vectors(name: str, rows: np.ndarray) -> np.ndarray:
        feature = single(name)
        if not feature.uses_labels:
            return map_rows(job.input.members[members(features).index(name)])
        shards = Shards(path for path in job.input.descriptors if f"/{name}/" in path)
        rng, labels = images.rng(job.settings["seed"], "vocabulary"), images.labels[rows]
        learned = feature.learn(lambda k: shards[images.paths[rows[k]]], labels, job.settings, rng)
        return np.stack([feature.encode(shards[p], learned, job.settings) for p in images.paths])

    def relearn(rows: np.ndarray) -> np.ndarray:
        runs, feature = [member_vectors(m, rows) for m in members(features)], FEATURES[features]
        return join_vectors(feature, runs) if isinstance(feature, Combination) else runs[0]

    return replace(found, images=images, relearn=relearn)
