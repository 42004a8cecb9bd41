"""Tune the search."""

from vistax.arrays import map_rows, write_archive
from vistax.indexes.tuning import tune
from vistax.taxonomy.newick import read_newick, write_newick
from vistax.workflow.stages import loading
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    training = loading.training(job)
    tree = read_newick(job.input.tree[0], training.images.names) if job.input.tree else None
    searches, tree = tune(training, map_rows(job.input.vectors), loading.flat(job), tree)
    write_archive(job.output["search"], searches.arrays())
    write_newick(tree, job.output["tree"])
