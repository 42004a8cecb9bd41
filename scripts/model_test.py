"""Measure the saved model on test images, or else by the held-out scores of its training images."""

from vistax.evaluation.accuracy import PREDICTION_COLUMNS, RELIABILITY_COLUMNS
from vistax.evaluation.summary import CONFIRMED_IMAGES, HELD_OUT, TEST_IMAGES
from vistax.model.choices import Choice, choices_of
from vistax.search.predictor import Predictor
from vistax.tables import write_table
from vistax.workflow.run.evaluating import evaluator
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    model = Predictor.load(job.input.model)
    images, _, evaluate = evaluator(job, model.saved)
    found, measured_on = evaluate(model), TEST_IMAGES
    if "test" not in job.input:
        measured_on = CONFIRMED_IMAGES if images.is_confirmed.all() else HELD_OUT
    write_table(job.output["predictions"], found.predictions(), PREDICTION_COLUMNS)
    write_table(job.output["reliability"], found.reliability(), RELIABILITY_COLUMNS)
    write_table(job.output["choices"], map(Choice._asdict, choices_of(model.saved)), Choice._fields)
    about = {
        "measured_on": measured_on,
        "group_column": job.settings["group_column"],
        "training_images": model.saved.settings["images"],
    }
    chosen = {"strategy": model.option.strategy, "setting": model.option.setting}
    figures = found.accuracy(model.saved.category_sizes)
    write_table(job.output["accuracy"], [chosen | figures | about])
