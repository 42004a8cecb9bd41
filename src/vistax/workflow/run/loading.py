"""A job's usual inputs, as the library's own objects."""

from typing import NamedTuple

import numpy as np

from vistax.arrays import RowFiles, Rows, map_rows, read_archive
from vistax.classify.model import Engine, Model
from vistax.classify.training_set import OnBasis, OnLandmarks, TrainingSet, kind_of, make_engine
from vistax.collection.dataset.labelled import Dataset
from vistax.collection.dataset.splits import FITTED_TO_LABELS
from vistax.features.own_vectors.confirmed_rows import vector_digests
from vistax.features.storage.shards import Shards
from vistax.features.storage.vector_shards import ShardedVectors
from vistax.tables import read_table
from vistax.workflow.run.job import Job


class Testing(NamedTuple):
    images: Dataset  # numbered as the training images are
    vectors: np.ndarray  # in memory, so that no timing waits for a disk


def training_images(job: Job) -> Dataset:
    return Dataset.read(job.input.train)


def training(job: Job) -> TrainingSet:
    """From the inputs of `inputs.training`, and the settings of `uses.learner`."""
    images = training_images(job)
    if job.settings["fitted"] == FITTED_TO_LABELS:
        images = images.with_role(FITTED_TO_LABELS)
    kind = kind_of(job.settings["classifier"])
    data = RowFiles(job.input.data) if kind in (OnBasis, OnLandmarks) else map_rows(job.input.data)
    return kind(images, data, map_rows(job.input.scoring), job.settings, job.threads, split(job))


def vectors(job: Job, images: Dataset) -> Rows:
    """From `inputs.training_vectors` or `inputs.test_vectors`. They are read as they are used."""
    files = job.input.vectors
    return RowFiles(*files) if files[0].endswith(".npy") else ShardedVectors(files, images.paths)


def digests(job: Job, images: Dataset) -> list[str]:
    """Of the images' files, from the `screened` tables; or of the user's `own_vectors`."""
    if files := job.input.get("own_vectors"):
        shards = Shards(files)
        return vector_digests(shards[path][0] for path in images.paths)
    rows = (row for table in job.input.screened for row in read_table(table))
    by_path = {row["path"]: row["digest"] for row in rows}
    return [by_path[path] for path in images.paths]


def test_images(job: Job) -> Dataset:
    return training_images(job).read_test(job.input.test)


def testing(job: Job) -> Testing:
    """From the inputs of `inputs.testing`."""
    return Testing(test_images(job), np.load(job.input.vectors))


def split(job: Job) -> int:
    """A fit to every image draws as the first split does."""
    number = job.wildcards.get("split", "")
    return int(number) if number.isdecimal() else 0


def engine(job: Job) -> Engine:
    return make_engine(map_rows(job.input.scoring), job.settings)


def flat(job: Job) -> Model:
    return Model.from_arrays(read_archive(job.input.flat))
