"""List the clutter images that are used, and those that are not."""

import numpy as np

from vistax.model.clutter import usable_clutter
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    objects = (row for shard in job.input.shards for row in read_table(shard))
    screened = read_table(job.input.clutter), np.load(job.input.fingerprints)
    used, skipped = usable_clutter(*screened, objects)
    write_table(job.output["images"], used)
    write_table(job.output["skipped"], skipped, ["path", "reason"])
