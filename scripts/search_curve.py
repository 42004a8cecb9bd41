"""Put the searches and the cascade in one table."""

from vistax.evaluation.search_curve import COLUMNS, cascade_rows
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    rows = [row for path in job.input.searches for row in read_table(path)]
    rows += [row for path in job.input.cascades for row in cascade_rows(read_table(path))]
    write_table(job.output["table"], rows, COLUMNS)
