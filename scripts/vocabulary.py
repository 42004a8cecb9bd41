"""Fit the features to the training images."""

from vistax.arrays import write_archive
from vistax.collection.dataset.labelled import Dataset
from vistax.encoders.hub import read_fetched
from vistax.features.methods import single
from vistax.features.pixel_scale import read_scale, with_scale
from vistax.features.storage.shards import Shards
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, shards = Dataset.read(job.input.train), Shards(job.input.shards)
    learn, settings = (
        single(job.wildcards["features"]).learn,
        job.settings | read_fetched(job.input.encoder),
    )
    vocabulary = learn(lambda k: shards[images.paths[k]], images.labels, settings, job.rng())
    vocabulary = with_scale(vocabulary, read_scale(job.input.scale))
    write_archive(job.output["vocabulary"], vocabulary.items())
