"""Find each category's ROC curve in one split."""

from vistax.arrays import write_archive
from vistax.classify.methods import CLASSIFIERS
from vistax.studies.analyses.roc import curves, detection_scores
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    test, vectors = loading.testing(job)
    one_vs_all = CLASSIFIERS[job.settings["classifier"]].one_vs_all
    scores = detection_scores(loading.engine(job), loading.flat(job), vectors, one_vs_all)
    write_archive(job.output["curves"], curves(scores, test.labels).items())
