"""Tune the search."""

from vistax.arrays import map_rows, write_archive
from vistax.indexes.tuning import tune
from vistax.workflow.stages import loading
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    searches = tune(loading.training(job), map_rows(job.input.vectors), loading.flat(job))
    write_archive(job.output["search"], searches.arrays())
