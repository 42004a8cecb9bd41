"""Find the near-duplicates, among pictures or else among vectors."""

from vistax.audit import duplicates
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job
from vistax.workflow.run.twins import screened_twins


def main(job: Job) -> None:
    screened, twins = screened_twins(job)
    rows = [row for row in screened.corrected.rows if not row["reason"]]
    twins = duplicates.with_identical_files(rows, rows, twins)
    splits = [
        {row["path"]: part for part in ("train", "test") for row in read_table(job.input[part][k])}
        for k in range(len(job.input.test))
    ]
    write_table(job.output["table"], duplicates.pair_rows(rows, twins, splits), duplicates.COLUMNS)
    write_table(job.output["blank"], duplicates.blank_rows(rows, twins), duplicates.BLANK_COLUMNS)
