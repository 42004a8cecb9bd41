"""Encode a list of images, one row for each."""

from vistax.arrays import read_archive, write_rows
from vistax.features.methods import single
from vistax.features.shards import Shards
from vistax.progress import mapped
from vistax.tables import read_table
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    rows, shards = read_table(job.input.images), Shards(job.input.shards)
    vocabulary = read_archive(job.input.vocabulary)
    encode = single(job.wildcards["features"]).encode
    vectors = mapped(
        lambda row: encode(shards[row["path"]], vocabulary, job.settings)[None],
        rows,
        job.threads,
        "images",
    )
    write_rows(job.output["vectors"], vectors, len(rows))
