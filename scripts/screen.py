"""Decode and hash one shard of the images."""

import numpy as np

from vistax.images.inventory import SCREENED
from vistax.images.screening import screen
from vistax.images.survey import Selection, list_shard
from vistax.tables import write_table
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    source = job.input.folder[0] if job.input.folder else str(job.settings["source"])
    selection = Selection.of(job.settings, job.settings["exclude"])
    entries = list_shard(source, selection, int(job.wildcards["shard"]), job.settings["shards"])
    rows, fingerprints = screen(entries, job.threads)
    write_table(job.output["table"], rows, SCREENED)
    np.save(job.output["fingerprints"], fingerprints)
