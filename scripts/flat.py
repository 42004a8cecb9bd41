"""Train the flat classifier."""

from vistax.arrays import write_archive
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = loading.training(job)
    write_archive(job.output["model"], training.fit(training.rng("flat")).arrays())
