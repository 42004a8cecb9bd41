"""Forecast what more images of each category would gain."""

from vistax.evaluation.learning_curve import COLUMNS, LearningCurve
from vistax.tables import write_table
from vistax.workflow.run import fitted, relearning
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = relearning.training(job)
    held_out = fitted.cross_validation(job).without(training.images.unfair).random
    curve = LearningCurve.measure(training, held_out) if len(held_out.rows) else None
    write_table(job.output["table"], curve.rows(training.images.names) if curve else [], COLUMNS)
