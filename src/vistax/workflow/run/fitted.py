"""The results of a fit's steps, from the files in which the workflow keeps them."""

from collections.abc import Sequence

import numpy as np

from vistax.arrays import read_archive
from vistax.classify.held_out import HeldOut
from vistax.features.embedding import unit_length
from vistax.features.storage.shards import Shards
from vistax.indexes.options import SearchOptions
from vistax.model.fold_trees import FoldTrees
from vistax.model.sizes import Size, sizes_in
from vistax.taxonomy.tree import Tree
from vistax.workflow.run.job import Job


def held_out(job: Job) -> HeldOut:
    return HeldOut.from_arrays(read_archive(job.input.held_out))


def fold_trees(job: Job, tree: Tree) -> FoldTrees:
    affinities = read_archive(job.input.fold_affinities)
    return FoldTrees.grow(affinities, tree, job.settings["method"], job.settings)


def searches(job: Job, categories: int) -> tuple[SearchOptions, list[Size]]:
    """From the rule `search` or the rule `sizes`, if the model has either."""
    if not job.input.search:
        return SearchOptions.flat_alone(categories), []
    arrays = read_archive(job.input.search[0])
    return SearchOptions.from_arrays(arrays), sizes_in(arrays)


def small_vectors(job: Job, side: int, paths: Sequence[str]) -> np.ndarray:
    shards = Shards(path for path in job.input.small if f"/side{side}/" in path)
    return np.array([unit_length(shards[path][0]) for path in paths])
