"""Stack the flat accuracies, with any published ones beside them."""

from vistax.studies.experiments.accuracies import with_largest_category, with_published
from vistax.tables import read_table, write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    rows = [row for table in job.input.tables for row in read_table(table)]
    placed = with_largest_category(rows, loading.training_images(job).sizes)
    write_table(job.output["table"], with_published(placed, job.settings["published"]))
