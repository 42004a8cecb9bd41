"""Fit the features to the training images."""

from vistax.arrays import write_archive
from vistax.collection.dataset.labelled import Dataset
from vistax.features.methods import single
from vistax.features.pixel_scale import with_scale
from vistax.features.storage.shards import Shards
from vistax.workflow.run.describing import feature_settings
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, shards = Dataset.read(job.input.train), Shards(job.input.shards)
    learn, settings = single(job.wildcards["features"]).learn, feature_settings(job)
    vocabulary = learn(lambda k: shards[images.paths[k]], images.labels, settings, job.rng())
    write_archive(job.output["vocabulary"], with_scale(vocabulary, settings).items())
