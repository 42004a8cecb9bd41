"""The evidence for a taxonomy that a job is given."""

from vistax.arrays import map_rows
from vistax.taxonomy.affinity import Evidence
from vistax.taxonomy.confusion import read_trial
from vistax.workflow.stages import loading
from vistax.workflow.stages.job import Job


def evidence(job: Job) -> Evidence:
    images, paths = loading.training_images(job), job.input.evidence
    if job.settings["affinity"] == "kernel":
        return Evidence(images, job.settings, kernel=map_rows(paths[0]))
    return Evidence(images, job.settings, list(map(read_trial, paths)))
