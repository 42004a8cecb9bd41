"""Describe one shard of the images."""

from vistax.features.storage.reuse import write_shard_reusing
from vistax.features.storage.shards import write_shard
from vistax.tables import read_table
from vistax.workflow.run.describing import describer, feature_settings
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    rows, settings = read_table(job.input.table), feature_settings(job)
    digests = {row["path"]: row["digest"] for row in rows if not row["reason"]}
    describe = describer(job, settings, digests)
    output, shard = job.output["shard"], int(job.wildcards.get("shard", -1))  # -1: the clutter
    if job.wildcards["features"] == "precomputed":  # a vector can change while its picture does not
        write_shard(output, list(digests), describe(list(digests)))
    else:
        write_shard_reusing(output, shard, digests, settings, describe)
