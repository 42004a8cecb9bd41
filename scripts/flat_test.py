"""Classify the test images with the flat classifier."""

from vistax.classify.flat import Flat
from vistax.classify.metrics import accuracy
from vistax.tables import write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    test = loading.test_images(job)
    vectors = loading.vectors(job, test)
    answers = Flat(loading.engine(job), loading.flat(job)).classify(vectors).best
    rows = ({**row, "predicted": test.names[k]} for row, k in zip(test.rows, answers, strict=True))
    write_table(job.output["predictions"], rows, ["path", "category", "predicted"])
    chosen = {key: job.wildcards[key] for key in ("features", "classifier")}
    result = {"accuracy": round(accuracy(test.labels, answers), 6)}
    write_table(job.output["accuracy"], [chosen | job.identity() | result])
