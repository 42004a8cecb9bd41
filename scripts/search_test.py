"""Run each search on the test images."""

from vistax.arrays import read_archive
from vistax.classify.flat import Flat
from vistax.evaluation.search_curve import COLUMNS, search_curve
from vistax.indexes.options import SearchOptions
from vistax.tables import write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    test = loading.test_images(job)
    vectors = loading.vectors(job, test)
    flat = Flat(loading.engine(job), loading.flat(job))
    searches = SearchOptions.from_arrays(read_archive(job.input.search))
    rows = search_curve(flat, searches, job.settings["keep"], vectors, test.labels)
    write_table(job.output["curve"], (job.identity() | row for row in rows), COLUMNS)
