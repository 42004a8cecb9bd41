"""Find the affinities without each fold of the training images."""

from vistax.arrays import read_archive, write_archive
from vistax.classify.held_out import HeldOut
from vistax.model.fold_trees import fold_affinities, half_affinities
from vistax.workflow.run import relearning
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = relearning.training(job)
    if job.input.held_out:
        found = half_affinities(training, HeldOut.from_arrays(read_archive(*job.input.held_out)))
    else:
        found = fold_affinities(training)
    write_archive(job.output["affinities"], found.items())
