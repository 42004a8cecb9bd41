"""Tune a blend on held-out scores, and fit it."""

import numpy as np

from vistax.arrays import RowFiles, write_archive
from vistax.classify.folds import Folds
from vistax.classify.training_set import OnLandmarks
from vistax.model.validated import fit_and_validate, untuned
from vistax.workflow.run import fitted, loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, vectors = loading.training_images(job), RowFiles(job.input.data)
    settings = fitted.with_parts(job, vectors.shape[1])
    training = untuned(OnLandmarks, images, vectors, settings, loading.split(job))
    training, flat, held_out = fit_and_validate(training, Folds.of(training))
    np.save(job.output["recipe"], training.scoring)
    write_archive(job.output["model"], flat.arrays())
    write_archive(job.output["scores"], held_out.arrays())
