"""Rank the categories by their recall."""

from vistax.studies.experiments.accuracies import per_category
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    write_table(job.output["table"], per_category(list(map(read_table, job.input.predictions))))
