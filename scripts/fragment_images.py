"""List the usable images of the object and the background."""

from vistax.collection.duplicates.grouping import COLUMNS, usable_images
from vistax.collection.duplicates.twins import among_pictures
from vistax.collection.screening import screen
from vistax.studies.analyses.object_and_background import list_pair
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    source = job.input.folder[0] if job.input.folder else str(job.settings["source"])
    screened, fingerprints = screen(list_pair(source, job.settings), job.threads)
    categories = [row["category"] for row in screened if not row["reason"]]
    used, skipped = usable_images(screened, among_pictures(fingerprints, categories=categories))
    write_table(job.output["images"], used, COLUMNS)
    write_table(job.output["skipped"], skipped, ["path", "reason"])
