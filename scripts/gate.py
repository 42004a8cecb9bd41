"""Train the two-class interest detector."""

from vistax.arrays import write_archive
from vistax.experiments.gate import fit_gate
from vistax.workflow.stages import loading
from vistax.workflow.stages.clutter import training_and_test_clutter
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    clutter, _ = training_and_test_clutter(job)
    gate = fit_gate(loading.training(job), clutter, job.settings, job.rng())
    write_archive(job.output["gate"], gate.items())
