"""The results of a fit's steps, from the files in which the workflow keeps them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from vistax.arrays import Rows, map_rows, read_archive
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.classify.training_set import TrainingSet
from vistax.features.storage.shards import Shards
from vistax.features.storage.view_vectors import ViewVectors
from vistax.features.viewing import Viewing, Views, further_views, parts_in
from vistax.indexes.options import SearchOptions
from vistax.model.fold_trees import FoldTrees
from vistax.model.stage import Stage, stages_in
from vistax.taxonomy.tree import Tree
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def with_parts(job: Job, length: int) -> Any:
    """The job's settings, with the `match` that its vocabulary gives to vectors of this length."""
    vocabulary = read_archive(job.input.vocabulary)
    return job.settings | {"match": parts_in(vocabulary, length, job.settings["match"])}


def training(job: Job) -> TrainingSet:
    """`loading.training`, for a job that also reads vectors by their `match`."""
    settings = with_parts(job, map_rows(job.input.data).shape[1])
    return replace(loading.training(job), settings=settings)


def held_out(job: Job) -> HeldOut:
    """Of the random folds."""
    return HeldOut.from_arrays(read_archive(job.input.held_out))


def cross_validation(job: Job) -> CrossValidation:
    return CrossValidation.from_arrays(read_archive(job.input.held_out))


def fold_trees(job: Job, tree: Tree) -> FoldTrees:
    affinities = read_archive(job.input.fold_affinities)
    return FoldTrees.grow(affinities, tree, job.settings["method"], job.settings)


def searches(job: Job, categories: int) -> tuple[SearchOptions, list[Stage]]:
    """From the rule `search` or the rule `early_stages`, if the model has either."""
    if not job.input.search:
        return SearchOptions.flat_alone(categories), []
    arrays = read_archive(job.input.search[0])
    return SearchOptions.from_arrays(arrays), stages_in(arrays)


def early_vectors(job: Job, viewing: Viewing, paths: Sequence[str]) -> Callable[[Views], Rows]:
    """These images' vectors for any early stage, from the inputs of `modelling.described`."""
    described = {viewing.views: job.input.described, further_views(viewing.views): job.input.early}
    shards = {views: Shards(files) for views, files in described.items()}
    return lambda views: ViewVectors(shards, viewing._replace(views=views), paths)
