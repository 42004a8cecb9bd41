"""Cut the look-alike categories out of the test confusion matrix."""

from scipy import sparse

from vistax.experiments.accuracies import generality, most_confused_apart
from vistax.tables import read_table, write_table
from vistax.workflow.stages import loading
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    splits, chosen = list(map(read_table, job.input.predictions)), job.settings["look_alikes"]
    if not chosen:
        names = loading.training_images(job).names
        chosen = most_confused_apart(sparse.load_npz(job.input.confusion[0]), names)
    write_table(job.output["table"], generality(splits, chosen))
