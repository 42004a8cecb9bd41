"""Put each feature's costs beside its accuracies."""

from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    costs = {row["features"]: row for table in job.input.costs for row in read_table(table)}
    rows = (row for table in job.input.accuracies for row in read_table(table))
    write_table(job.output["table"], (row | costs[row["features"]] for row in rows))
