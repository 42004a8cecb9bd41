"""Cluster the training images by their matches."""

from vistax.arrays import map_rows
from vistax.studies.analyses.clusters import cluster_table, makeup_table
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, kernel = read_table(job.input.train), map_rows(job.input.kernel)
    rows = cluster_table(images, kernel, job.settings["clusters"], job.rng())
    write_table(job.output["images"], rows)
    write_table(job.output["makeup"], makeup_table(rows))
