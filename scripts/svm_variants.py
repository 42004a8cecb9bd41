"""Train and time each kind of SVM."""

from vistax.arrays import map_rows
from vistax.studies.experiments.tradeoffs import tradeoff_rows
from vistax.tables import write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images = loading.training_images(job)
    training = map_rows(job.input.kernel), images.labels
    test = map_rows(job.input.matches), images.read_test(job.input.test).labels
    rows = tradeoff_rows(*training, *test, job.settings["svm_c"], int(job.rng().integers(2**63)))
    write_table(job.output["table"], (job.identity() | row for row in rows))
