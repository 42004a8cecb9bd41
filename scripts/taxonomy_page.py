"""Write a tree's page."""

from scipy import sparse

from vistax.arrays import read_archive
from vistax.classify.held_out import HeldOut
from vistax.pages.tree.page import leaf_pictures, typical_first, write_page
from vistax.taxonomy.newick import read_newick
from vistax.taxonomy.subset import matrix_for
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    tree, images = read_newick(job.input.tree), loading.training_images(job)
    confusion = matrix_for(tree.names, sparse.load_npz(job.input.confusion), images.names)
    affinity = matrix_for(tree.names, sparse.load_npz(job.input.affinity), images.names)
    held_out = HeldOut.from_arrays(read_archive(job.input.held_out))
    rows = typical_first(images, held_out) if job.settings["has_images"] else []
    title = f"{job.settings['title']}: {job.wildcards['method']}"
    pictures = leaf_pictures(rows, tree.names)
    write_page(tree, job.output["page"], confusion, pictures, title, affinity)
