"""Average the ROC curves over the splits."""

from vistax.arrays import read_archive
from vistax.studies.analyses.roc import auc_table, curve_table
from vistax.tables import write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    names, splits = loading.training_images(job).names, list(map(read_archive, job.input.curves))
    write_table(job.output["curves"], curve_table(names, splits))
    write_table(job.output["areas"], auc_table(names, splits))
