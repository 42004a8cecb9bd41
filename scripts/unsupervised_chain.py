"""Run one chain of the Gibbs sampler."""

from vistax.arrays import read_archive
from vistax.studies.unsupervised.chain import prior_from, run_chain
from vistax.studies.unsupervised.listing import files_of
from vistax.studies.unsupervised.outcomes import write_outcome
from vistax.tables import read_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    rows, words = read_table(job.input.images), read_archive(job.input.words)
    train, test = ([words[digest] for digest in files_of(rows, part)] for part in ("train", "test"))
    prior = prior_from(job.settings, int(job.wildcards["tax_levels"]))
    name = {key: job.wildcards[key] for key in ("start", "chain")}
    outcome = run_chain(train, test, name["start"], prior, job.settings["tax_sweeps"], job.rng())
    write_outcome(job.output["outcome"], outcome, name)
