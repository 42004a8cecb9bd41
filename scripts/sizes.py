"""Fit the classifiers for smaller pictures, and choose when each may answer."""

import numpy as np

from vistax.arrays import read_archive, write_archive
from vistax.features.embedding import network_of, unit_length
from vistax.features.network import read
from vistax.features.pictures import all_readable
from vistax.model.familiarity import empty_pictures
from vistax.model.size_tuning import tune_sizes
from vistax.model.sizes import SIDES
from vistax.workflow.run import fitted, loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = loading.training(job)
    network = network_of(job.settings, read_archive(job.input.vocabulary))
    pictures = list(all_readable(read(network, empty_pictures(), 1)))
    empty = {side: np.array([*map(unit_length, network.run(pictures, 1, side))]) for side in SIDES}
    vectors = {side: fitted.small_vectors(job, side, training.images.paths) for side in SIDES}
    sizes, options = tune_sizes(
        training, fitted.held_out(job), vectors, empty, job.settings["keep"]
    )
    parts = options.arrays(), *(size.arrays() for size in sizes)
    write_archive(job.output["search"], (array for part in parts for array in part))
