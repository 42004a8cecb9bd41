"""Measure a saved model on test images, or else by the held-out scores of its training images."""

from collections.abc import Callable

from vistax.arrays import Rows
from vistax.collection.dataset.labelled import Dataset
from vistax.evaluation.accuracy import Evaluation
from vistax.model.file import SavedModel
from vistax.search.predictor import Predictor
from vistax.workflow.run import fitted, loading
from vistax.workflow.run.job import Job


def evaluator(
    job: Job, saved: SavedModel
) -> tuple[Dataset, Rows, Callable[[Predictor], Evaluation]]:
    """The images that the model is judged on, their vectors, and the judging of any setting."""
    images = loading.training_images(job)
    if "test" in job.input:
        test = images.read_test(job.input.test)
        vectors = loading.vectors(job, test)
        by_side = {
            size.side: fitted.small_vectors(job, size.side, test.paths) for size in saved.sizes
        }
        return test, vectors, lambda model: Evaluation.on_test_images(model, test, vectors, by_side)
    searches, by_flat = fitted.searches(job, len(images.names))[0], fitted.held_out(job)
    vectors, trees = loading.vectors(job, images), fitted.fold_trees(job, saved.taxonomy)

    def by_cross_validation(model: Predictor) -> Evaluation:
        held_out = searches.held_out_by(model.option, by_flat)
        return Evaluation.by_cross_validation(model, images, vectors, held_out, by_flat, trees)

    return images, vectors, by_cross_validation
