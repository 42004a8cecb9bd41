"""Save the best chain's taxonomy, and every chain's likelihoods."""

from vistax.arrays import read_archive
from vistax.studies.unsupervised.model import Model, write_model
from vistax.studies.unsupervised.outcomes import best, likelihood_table, read_outcome
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    outcomes = [read_outcome(path) for path in job.input.chains]
    centres = read_archive(job.input.words)["centres"]
    write_model(job.output["model"], Model(best(outcomes).fitted, centres, job.settings))
    write_table(job.output["likelihood"], likelihood_table(outcomes))
