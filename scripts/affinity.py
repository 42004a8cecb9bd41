"""Average the trials, or summarise the kernel, into a sparse matrix."""

from scipy import sparse

from vistax.workflow.stages.evidence import evidence
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    sparse.save_npz(job.output["matrix"], evidence(job).affinity(), compressed=False)
