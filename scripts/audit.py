"""Look for wrong labels, categories that are the same, and images that belong nowhere."""

from vistax.audit import categories, twins
from vistax.audit.findings import LABEL_COLUMNS, OUTLIER_COLUMNS, audit
from vistax.tables import read_table, write_table
from vistax.workflow.run import fitted, loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    found = audit(loading.training(job), fitted.held_out(job))
    conflicts = list(twins.twin_rows(read_table(job.input.images), read_table(job.input.skipped)))
    write_table(job.output["labels"], found.label_rows(), LABEL_COLUMNS)
    write_table(job.output["categories"], found.pairs, categories.COLUMNS)
    write_table(job.output["outliers"], found.outlier_rows(), OUTLIER_COLUMNS)
    write_table(job.output["twins"], conflicts, twins.COLUMNS)
    write_table(job.output["summary"], [found.summary() | {"twins": len(conflicts)}])
