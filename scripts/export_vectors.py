"""Save every image's vector with its name and label."""

from vistax.arrays import map_rows, read_archive
from vistax.features.own_vectors.exported import write_vectors
from vistax.features.viewing import parts_in
from vistax.tables import read_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    vectors, images = map_rows(job.input.vectors), read_table(job.input.images)
    fitted = {row["path"]: job.settings["fitted"] for row in read_table(job.input.train)}
    parts = parts_in(read_archive(job.input.vocabulary), vectors.shape[1], job.settings["match"])
    write_vectors(job.output["vectors"], vectors, images, parts, fitted)
