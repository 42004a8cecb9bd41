"""Stack the flat accuracies, with any published ones beside them."""

from vistax.experiments.accuracies import with_published
from vistax.tables import read_table, write_table
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    rows = [row for table in job.input.tables for row in read_table(table)]
    write_table(job.output["table"], with_published(rows, job.settings["published"]))
