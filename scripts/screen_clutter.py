"""Decode and hash the clutter. Rows of the user's vectors are only listed."""

import numpy as np

from vistax.collection.inventory import SCREENED
from vistax.collection.screening import screen
from vistax.model.clutter import list_clutter
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    entries = list_clutter(job.settings)
    rows, fingerprints = screen(entries if job.settings["source"] else [], job.threads)
    if not job.settings["source"]:
        rows = [each._asdict() | {"digest": f"clutter {each.path}"} for each in entries]
    write_table(job.output["table"], rows, SCREENED)
    np.save(job.output["fingerprints"], fingerprints)
