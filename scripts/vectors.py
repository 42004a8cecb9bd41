"""Write a row for each image of a list: encode it, or copy it from the encoded shards."""

from vistax.arrays import read_archive, write_rows
from vistax.classify.model import batches
from vistax.features.methods import single
from vistax.features.storage.shards import Shards
from vistax.features.storage.vector_shards import ShardedVectors
from vistax.progress import mapped
from vistax.tables import read_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    paths = [row["path"] for row in read_table(job.input.images)]
    if "encoded" in job.input:
        blocks = batches(ShardedVectors(job.input.encoded, paths))
    else:
        shards, vocabulary = Shards(job.input.shards), read_archive(job.input.vocabulary)
        encode = single(job.wildcards["features"]).encode
        blocks = mapped(
            lambda path: encode(shards[path], vocabulary, job.settings)[None],
            paths,
            job.threads,
            "images",
        )
    write_rows(job.output["vectors"], blocks, len(paths))
