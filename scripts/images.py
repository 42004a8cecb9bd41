"""List the images that are used, and those that are not."""

from vistax.dataset.grouping import COLUMNS, usable_images
from vistax.dataset.splits import drop_small
from vistax.features.exported import with_recorded_roles
from vistax.tables import write_table
from vistax.workflow.stages.job import Job
from vistax.workflow.stages.twins import screened_twins


def main(job: Job) -> None:
    screened, twins = screened_twins(job)
    if "vector_file" in job.settings:
        screened = with_recorded_roles(screened, job.settings["vector_file"])
    used, skipped = usable_images(screened, twins)
    if job.settings["drop_below"]:
        used, dropped = drop_small(used, job.settings["drop_below"])
        skipped += dropped
    write_table(job.output["images"], used, COLUMNS)
    write_table(job.output["skipped"], skipped, ["path", "reason"])
