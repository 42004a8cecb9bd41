"""The evidence for a taxonomy that a job is given."""

from vistax.arrays import map_rows, read_archive
from vistax.classify.held_out import HeldOut
from vistax.taxonomy.affinity import Evidence
from vistax.taxonomy.confusion import Trial, as_trials, read_trial
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def evidence(job: Job) -> Evidence:
    images, paths = loading.training_images(job), job.input.evidence
    if job.settings["affinity"] == "kernel":
        return Evidence(images, job.settings, kernel=map_rows(paths[0]))
    return Evidence(images, job.settings, trials(paths))


def trials(paths: list[str]) -> list[Trial]:
    if paths[0].endswith("held_out.npz"):
        return as_trials(HeldOut.from_arrays(read_archive(paths[0])))
    return list(map(read_trial, paths))
