"""Cut the look-alike categories out of the test confusion matrix."""

from scipy import sparse

from vistax.studies.experiments.accuracies import generality, tested_look_alikes
from vistax.tables import read_table, write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    splits, chosen = list(map(read_table, job.input.predictions)), job.settings["look_alikes"]
    names = loading.training_images(job).names
    if not chosen:
        chosen = tested_look_alikes(splits, sparse.load_npz(job.input.confusion[0]), names)
    write_table(job.output["table"], generality(splits, chosen, names))
