"""List the images that are used, and those that are not."""

import logging

from vistax.collection.dataset.splits import drop_small
from vistax.collection.duplicates.grouping import COLUMNS, copies_under_two_labels, usable_images
from vistax.features.own_vectors.exported import with_recorded_roles
from vistax.tables import write_table
from vistax.workflow.run import correcting
from vistax.workflow.run.job import Job
from vistax.workflow.run.twins import screened_twins


def main(job: Job) -> None:
    screened, twins = screened_twins(job)
    correcting.report(screened, job.output["unmatched"])
    rows = screened.corrected.rows
    if "vector_file" in job.settings:
        rows = with_recorded_roles(rows, job.settings["vector_file"])
    used, skipped = usable_images(rows, twins)
    if job.settings["drop_below"]:
        used, dropped = drop_small(used, job.settings["drop_below"])
        skipped += dropped
    write_table(job.output["images"], used, COLUMNS)
    write_table(job.output["skipped"], skipped, ["path", "reason"])
    if conflicts := copies_under_two_labels(used, skipped):
        logging.getLogger("vistax.twins").warning(
            "Pictures with a copy under another label: %d, such as %r and %r. The report and the "
            "audit list them.",
            len(conflicts),
            *(row["path"] for row in conflicts[0]),
        )
