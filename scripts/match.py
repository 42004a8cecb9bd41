"""Join the blocks of the training kernel."""

from vistax.arrays import map_rows, write_rows
from vistax.match.blocks import join
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    count = len(map_rows(job.input.vectors))
    write_rows(job.output["kernel"], [join(job.input.blocks, count)], count)
