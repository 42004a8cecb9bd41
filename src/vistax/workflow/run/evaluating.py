"""Measure a saved model on test images, or else by the held-out scores of its training images."""

from collections.abc import Callable

from vistax.arrays import Rows
from vistax.collection.dataset.labelled import Dataset
from vistax.evaluation.accuracy import Evaluation
from vistax.features.viewing import Viewing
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
        test, (*early, last) = images.read_test(job.input.test), saved.stages
        stored = fitted.early_vectors(job, Viewing.within(saved.vocabulary), test.paths)
        by_views = {stage.views: stored(stage.views) for stage in early}
        by_views[last.views] = loading.vectors(job, test)

        def on_test_images(model: Predictor) -> Evaluation:
            return Evaluation.on_test_images(model, test, lambda views, k: by_views[views][k])

        return test, by_views[last.views], on_test_images
    searches, by_flat = fitted.searches(job, len(images.names))[0], fitted.cross_validation(job)
    fair = by_flat.without(images.unfair)
    vectors, trees = loading.vectors(job, images), fitted.fold_trees(job, saved.taxonomy)

    def by_cross_validation(model: Predictor) -> Evaluation:
        held_out = searches.held_out_by(model.option, by_flat).without(images.unfair)
        return Evaluation.by_cross_validation(model, images, vectors, held_out, fair, trees)

    return images, vectors, by_cross_validation
