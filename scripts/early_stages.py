"""Fit the model's early stages, and choose when each may answer."""

from vistax.arrays import read_archive, write_archive
from vistax.features.embedding import as_recorded
from vistax.features.network import Batch
from vistax.model.early_stages import fit_early_stages
from vistax.model.familiarity import empty_pictures
from vistax.model.stage import stage_arrays
from vistax.workflow.run import fitted
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training, vocabulary = fitted.training(job), read_archive(job.input.vocabulary)
    empty = Batch(empty_pictures(), as_recorded(job.settings, vocabulary), 1)
    stored = fitted.early_vectors(job, empty.viewing, training.images.paths)
    stages, options = fit_early_stages(
        training,
        fitted.cross_validation(job),
        empty.viewing.views,
        lambda views: (stored(views), empty.vectors(views, empty.readable)),
        job.settings["keep"],
    )
    write_archive(job.output["search"], [*options.arrays(), *stage_arrays(stages)])
