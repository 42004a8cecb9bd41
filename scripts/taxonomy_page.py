"""Write a tree's page."""

from scipy import sparse

from vistax.figures.tree_page import leaf_pictures, write_page
from vistax.tables import read_table
from vistax.taxonomy.newick import read_newick
from vistax.taxonomy.subset import matrix_for
from vistax.workflow.stages import loading
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    tree, names = read_newick(job.input.tree), loading.training_images(job).names
    confusion = matrix_for(tree.names, sparse.load_npz(job.input.confusion), names)
    affinity = matrix_for(tree.names, sparse.load_npz(job.input.affinity), names)
    rows = read_table(job.input.train) if job.settings["has_images"] else []
    title = f"{job.settings['title']}: {job.wildcards['method']}"
    pictures = leaf_pictures(rows, tree.names)
    write_page(tree, job.output["page"], confusion, pictures, title, affinity)
