"""Train the two-class interest detector."""

from vistax.arrays import write_archive
from vistax.model.gate import fit_gate
from vistax.workflow.run import loading
from vistax.workflow.run.clutter import training_and_test_clutter
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    clutter, _ = training_and_test_clutter(job)
    gate = fit_gate(loading.training(job), clutter, job.settings, job.rng())
    write_archive(job.output["gate"], gate.items())
