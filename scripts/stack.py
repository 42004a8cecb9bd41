"""Stack the jobs' tables into one."""

from vistax.tables import stack_tables
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    stack_tables(job.input.tables, job.output["table"])
