"""Measure a feature's time and storage for each image."""

from pathlib import Path

from vistax.arrays import map_rows, read_archive
from vistax.features.timing import milliseconds_per_image
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    features, vocabulary = job.wildcards["features"], read_archive(job.input.vocabulary)
    paths = [row["path"] for row in read_table(job.input.images)]
    stored = sum(Path(shard).stat().st_size for shard in job.input.shards)
    cost = {
        "features": features,
        "milliseconds_per_image": milliseconds_per_image(features, job.settings, vocabulary, paths),
        "vector_bytes_per_image": map_rows(job.input.vectors)[0].nbytes,
        "descriptor_bytes_per_image": stored // len(paths),
    }
    write_table(job.output["table"], [cost])
