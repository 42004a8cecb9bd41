"""Measure a saved model on test images, or else by the held-out scores of its training images."""

from collections.abc import Callable

import numpy as np

from vistax.arrays import map_rows
from vistax.dataset.labelled import Dataset
from vistax.model.file import SavedModel
from vistax.search.evaluation import Evaluation
from vistax.search.predictor import Predictor
from vistax.workflow.stages import fitted, loading
from vistax.workflow.stages.job import Job


def evaluator(
    job: Job, saved: SavedModel
) -> tuple[Dataset, np.ndarray, Callable[[Predictor], Evaluation]]:
    """The images that the model is judged on, their vectors, and the judging of any setting."""
    images, vectors = loading.training_images(job), map_rows(job.input.vectors)
    if "test" in job.input:
        test = images.read_test(job.input.test)
        by_side = {
            size.side: fitted.small_vectors(job, size.side, test.paths) for size in saved.sizes
        }
        return test, vectors, lambda model: Evaluation.on_test_images(model, test, vectors, by_side)
    searches, by_flat = fitted.searches(job, len(images.names))[0], fitted.held_out(job)
    trees = fitted.fold_trees(job, saved.taxonomy)

    def by_cross_validation(model: Predictor) -> Evaluation:
        held_out = searches.held_out_by(model.option, by_flat)
        return Evaluation.by_cross_validation(model, images, vectors, held_out, trees)

    return images, vectors, by_cross_validation
