"""Compute one block of the training kernel."""

from vistax.arrays import map_rows, write_archive
from vistax.match.blocks import block_rows, lower_strips
from vistax.match.methods import match_function
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    vectors = map_rows(job.input.vectors)
    rows = block_rows(len(vectors), int(job.wildcards["block"]), int(job.wildcards["blocks"]))
    match = match_function(job.settings["match"])
    write_archive(job.output["block"], lower_strips(match, vectors, rows, job.threads))
