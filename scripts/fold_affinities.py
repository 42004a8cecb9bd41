"""Run confusion trials without each fold of the training images."""

from vistax.arrays import write_archive
from vistax.model.fold_trees import fold_affinities
from vistax.workflow.stages import relearning
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    write_archive(job.output["affinities"], fold_affinities(relearning.training(job)).items())
