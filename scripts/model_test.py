"""Classify the test images with the saved model."""

import numpy as np

from vistax.arrays import map_rows
from vistax.classify.metrics import accuracy
from vistax.dataset.labelled import Dataset
from vistax.search.predictor import Predictor
from vistax.tables import read_table, write_table
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    rows, predictor = read_table(job.input.test), Predictor.load(job.input.model)
    answers = predictor.answers([row["path"] for row in rows], map_rows(job.input.vectors))
    for row, answer in zip(rows, answers, strict=True):
        row |= {"predicted": answer.categories[0], "score": str(round(answer.scores[0], 5))}
    write_table(job.output["predictions"], rows, ["path", "category", "predicted", "score"])
    truth = Dataset.of(rows).labels
    right = np.array([row["predicted"] == row["category"] for row in rows])
    chosen = {"strategy": predictor.option.strategy, "setting": predictor.option.setting}
    mean = round(accuracy(truth, np.where(right, truth, -1)), 6)
    write_table(job.output["accuracy"], [chosen | {"accuracy": mean}])
