"""Match the test images with the training images."""

from vistax.arrays import map_rows, write_rows
from vistax.match.blocks import cross_strips
from vistax.match.methods import match_function
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    queries, vectors = map_rows(job.input.queries), map_rows(job.input.vectors)
    strips = cross_strips(match_function(job.settings["match"]), queries, vectors, job.threads)
    write_rows(job.output["kernel"], strips, len(queries))
