"""Choose and fit the scaling of the user's own vectors, which stands in for a vocabulary."""

import numpy as np

from vistax.arrays import write_archive
from vistax.collection.dataset.labelled import Dataset
from vistax.features.own_vectors.precomputed import learn
from vistax.features.storage.shards import Shards
from vistax.model.scaling_choice import choose_scaling
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, shards = Dataset.read(job.input.train), Shards(job.input.shards)
    settings, file = job.settings, job.settings["vector_file"]

    def rows_of(numbers: np.ndarray) -> np.ndarray:
        return np.array([shards[images.paths[k]][0] for k in numbers])

    method = choose_scaling(
        settings["normalise"], rows_of, images, file["parts"], file["centre"], settings["seed"]
    )
    chosen = settings.copy()
    chosen["normalise"] = method
    scaling = learn(lambda k: shards[images.paths[k]], images.labels, chosen, job.rng())
    write_archive(job.output["vocabulary"], scaling.items())
