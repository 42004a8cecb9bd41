"""The description length at each number of levels."""

from vistax.studies.unsupervised.outcomes import length_table, read_outcome
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    outcomes = [read_outcome(path) for path in job.input.chains]
    write_table(job.output["table"], length_table(outcomes))
