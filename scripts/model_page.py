"""Write the page of the model's own taxonomy, with the mistakes on held-out images."""

import numpy as np
from scipy import sparse

from vistax.arrays import read_archive
from vistax.classify.held_out import HeldOut
from vistax.collection.dataset.labelled import Dataset
from vistax.pages.tree.page import leaf_pictures, typical_first, write_page
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images = Dataset.read(job.input.train)
    held_out = HeldOut.from_arrays(read_archive(job.input.held_out))
    tree, affinity = read_newick(job.input.tree, images.names), sparse.load_npz(job.input.affinity)
    answers = held_out.labels, held_out.categories[:, 0]
    confusion = sparse.csr_array((np.ones(len(answers[0])), answers), affinity.shape)
    rows = typical_first(images, held_out) if job.settings["has_images"] else []
    pictures = leaf_pictures(rows, tree.names)
    page, title = job.output["page"], job.settings["title"]
    write_page(tree, page, confusion, pictures, title, affinity, has_counts=True)
