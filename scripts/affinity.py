"""Average the trials, or summarise the kernel, into a sparse matrix."""

from scipy import sparse

from vistax.workflow.run.evidence import evidence
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    sparse.save_npz(job.output["matrix"], evidence(job).affinity(), compressed=False)
