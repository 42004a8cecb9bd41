"""Tune the search."""

from vistax.arrays import write_archive
from vistax.indexes.tuning import tune
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = loading.training(job)
    searches = tune(training, loading.vectors(job, training.images), loading.flat(job))
    write_archive(job.output["search"], searches.arrays())
