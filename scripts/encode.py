"""Encode every image of one shard."""

from vistax.arrays import read_archive
from vistax.features.methods import single
from vistax.features.storage.shards import Shard, write_shard
from vistax.features.storage.vector_shards import packed
from vistax.progress import mapped
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    shard, vocabulary = Shard(job.input.shard), read_archive(job.input.vocabulary)
    encode = single(job.wildcards["features"]).encode
    vectors = mapped(
        lambda number: packed(encode(shard[number], vocabulary, job.settings)),
        range(len(shard.images)),
        job.threads,
        "images",
    )
    write_shard(job.output["shard"], shard.images, vectors)
