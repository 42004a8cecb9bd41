"""Calibrate and save the model."""

import numpy as np
from scipy import sparse

from vistax.arrays import ChosenRows, read_archive
from vistax.model.assembly import Fitted, for_pictures
from vistax.model.familiarity import representatives
from vistax.model.file import ModelSettings, short_digests, write_model
from vistax.slices import slice_of
from vistax.taxonomy.naming import named
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run import fitted, loading
from vistax.workflow.run.describing import chosen_views
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, training = loading.training_images(job), fitted.training(job)
    tree = named(read_newick(job.input.tree, images.names), sparse.load_npz(job.input.affinity))
    vectors, (searches, early) = loading.vectors(job, images), fitted.searches(job, len(tree.names))
    last = training, vectors, loading.flat(job), fitted.cross_validation(job)
    steps = Fitted(*last, searches, tree, fitted.fold_trees(job, tree), early)
    settings = slice_of({**training.settings, **chosen_views(job)}, ModelSettings)
    gate = read_archive(job.input.gate[0]) if job.input.gate else {}
    saved = steps.saved(settings, read_archive(job.input.vocabulary), gate)
    saved = saved._replace(trained_on=np.sort(short_digests(loading.digests(job, images))))
    few = ChosenRows(vectors, representatives(images.labels))
    write_model(for_pictures(saved, few), job.output["model"])
