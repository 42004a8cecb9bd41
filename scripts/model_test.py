"""Measure the saved model on test images, or else by the held-out scores of its training images."""

from vistax.arrays import map_rows
from vistax.search.evaluation import PREDICTION_COLUMNS, RELIABILITY_COLUMNS, Evaluation
from vistax.search.predictor import Predictor
from vistax.tables import write_table
from vistax.workflow.stages import fitted, loading
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    model, images = Predictor.load(job.input.model), loading.training_images(job)
    vectors = map_rows(job.input.vectors)
    if "test" in job.input:
        found = Evaluation.on_test_images(model, images.read_test(job.input.test), vectors)
    else:
        searches = fitted.searches(job, len(images.names))
        held_out = searches.held_out_by(model.option, fitted.held_out(job))
        trees = fitted.fold_trees(job, model.saved.taxonomy)
        found = Evaluation.by_cross_validation(model, images, vectors, held_out, trees)
    write_table(job.output["predictions"], found.predictions(), PREDICTION_COLUMNS)
    write_table(job.output["reliability"], found.reliability(), RELIABILITY_COLUMNS)
    about = {
        "measured_on": "test images" if "test" in job.input else "images held out in turn",
        "training_images": len(images),
    }
    chosen = {"strategy": model.option.strategy, "setting": model.option.setting}
    write_table(job.output["accuracy"], [chosen | found.accuracy() | about])
