"""Train one level of a tree."""

from vistax.arrays import read_archive, write_archive
from vistax.cascade.levels import Level, fit_level
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = loading.training(job)
    tree, depth = read_newick(job.input.tree, training.images.names), int(job.wildcards["level"])
    above = Level.from_arrays(read_archive(job.input.above[0])) if depth > 1 else None
    level = fit_level(training.learner, training.images.labels, tree, depth, above, job.rng())
    write_archive(job.output["level"], level.arrays())
