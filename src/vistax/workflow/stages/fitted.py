"""The results of a fit's steps, from the files in which the workflow keeps them."""

from vistax.arrays import read_archive
from vistax.classify.held_out import HeldOut
from vistax.indexes.options import SearchOptions
from vistax.model.fold_trees import FoldTrees
from vistax.taxonomy.tree import Tree
from vistax.workflow.stages.job import Job


def held_out(job: Job) -> HeldOut:
    return HeldOut.from_arrays(read_archive(job.input.held_out))


def fold_trees(job: Job, tree: Tree) -> FoldTrees:
    affinities = read_archive(job.input.fold_affinities)
    return FoldTrees.grow(affinities, tree, job.settings["method"], job.settings)


def searches(job: Job, categories: int) -> SearchOptions:
    if not job.input.search:
        return SearchOptions.flat_alone(categories)
    return SearchOptions.from_arrays(read_archive(job.input.search[0]))
