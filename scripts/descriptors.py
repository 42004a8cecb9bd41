"""Describe one shard of the images."""

from vistax.features.hub import read_fetched
from vistax.features.methods import single
from vistax.features.pictures import all_readable
from vistax.features.shards import write_shard
from vistax.tables import read_table
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    rows = read_table(job.input.table)
    paths = list(dict.fromkeys(row["path"] for row in rows if not row["reason"]))
    settings = job.settings | read_fetched(job.input.encoder)
    descriptions = single(job.wildcards["features"]).describe(paths, settings, job.threads)
    write_shard(job.output["shard"], paths, all_readable(descriptions))
