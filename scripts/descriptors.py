"""Describe one shard of the images."""

from collections.abc import Iterator, Sequence

from vistax.encoders.hub import read_fetched
from vistax.features.methods import Description, single
from vistax.features.pictures import all_readable
from vistax.features.pixel_scale import read_scale
from vistax.features.storage.reuse import write_shard_reusing
from vistax.features.storage.shards import write_shard
from vistax.tables import read_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    rows, features = read_table(job.input.table), job.wildcards["features"]
    digests = {row["path"]: row["digest"] for row in rows if not row["reason"]}
    settings = job.settings | read_fetched(job.input.encoder) | read_scale(job.input.scale)

    def describe(paths: Sequence[str]) -> Iterator[Description]:
        return all_readable(single(features).describe(paths, settings, job.threads))

    output, shard = job.output["shard"], int(job.wildcards.get("shard", -1))  # -1: the clutter
    if features == "precomputed":  # the user's vector can change while its picture does not
        write_shard(output, list(digests), describe(list(digests)))
    else:
        write_shard_reusing(output, shard, digests, settings, describe)
