"""Decode and hash one shard of the images."""

from pathlib import Path

import numpy as np

from vistax.collection.inventory import SCREENED
from vistax.collection.screening import screen
from vistax.collection.survey import Selection, list_shard, read_listing
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    if "listing" not in job.settings:
        selection = Selection.of(job.settings, job.settings["exclude"])
        shard = int(job.wildcards["shard"]), job.settings["shards"]
        entries = list_shard(job.input.folder[0], selection, *shard)
    else:
        entries = read_listing(Path(job.settings["listing"]).read_text())
    rows, fingerprints = screen(entries, job.threads)
    write_table(job.output["table"], rows, SCREENED)
    np.save(job.output["fingerprints"], fingerprints)
