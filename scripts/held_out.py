"""Score each training image while it is held out."""

from vistax.arrays import write_archive
from vistax.classify.held_out import held_out_scores
from vistax.workflow.run import relearning
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    write_archive(job.output["scores"], held_out_scores(relearning.training(job)).arrays())
