"""Find the principal axes of the training vectors."""

from vistax.arrays import write_rows
from vistax.classify.basis import coordinates, principal_axes
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, parts = loading.training_images(job), job.settings["match"]
    vectors = loading.vectors(job, images)
    rng = images.rng(job.settings["seed"], "basis", loading.split(job))
    axes = principal_axes(vectors, parts, job.settings["dimensions"], rng)
    write_rows(job.output["axes"], [axes], len(axes))
    write_rows(job.output["coordinates"], coordinates(vectors, parts, axes), len(vectors))
