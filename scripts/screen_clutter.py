"""Decode and hash the clutter. Rows of the user's vectors are only listed."""

import numpy as np

from vistax.experiments.clutter import list_clutter
from vistax.images.inventory import SCREENED
from vistax.images.screening import screen
from vistax.tables import write_table
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    entries = list_clutter(job.settings)
    rows, fingerprints = screen(entries if job.settings["source"] else [], job.threads)
    if not job.settings["source"]:
        rows = [each._asdict() | {"digest": f"clutter {each.path}"} for each in entries]
    write_table(job.output["table"], rows, SCREENED)
    np.save(job.output["fingerprints"], fingerprints)
