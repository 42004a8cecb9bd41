"""Calibrate and save the model."""

from scipy import sparse

from vistax.arrays import ChosenRows, read_archive
from vistax.model.assembly import Fitted, knowing_empty_pictures
from vistax.model.familiarity import representatives
from vistax.model.file import ModelSettings, write_model
from vistax.slices import slice_of
from vistax.taxonomy.naming import named
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run import fitted, loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = loading.training(job)
    tree = named(
        read_newick(job.input.tree, training.images.names), sparse.load_npz(job.input.affinity)
    )
    held_out, (searches, sizes) = fitted.held_out(job), fitted.searches(job, len(tree.names))
    trees = fitted.fold_trees(job, tree)
    vectors, vocabulary = loading.vectors(job, training.images), read_archive(job.input.vocabulary)
    steps = Fitted(training, vectors, loading.flat(job), held_out, searches, tree, trees)
    gate = read_archive(job.input.gate[0]) if job.input.gate else {}
    saved = steps.saved(slice_of(job.settings, ModelSettings), vocabulary, gate)._replace(
        sizes=sizes
    )
    few = ChosenRows(vectors, representatives(training.images.labels))
    write_model(knowing_empty_pictures(saved, few), job.output["model"])
