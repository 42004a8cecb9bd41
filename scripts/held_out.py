"""Score each training image while it is held out."""

from vistax.arrays import write_archive
from vistax.classify.folds import Folds
from vistax.classify.held_out import cross_validate
from vistax.workflow.run import relearning
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = relearning.training(job)
    write_archive(job.output["scores"], cross_validate(training, Folds.of(training)).arrays())
