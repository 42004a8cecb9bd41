"""Draw a tree."""

from scipy import sparse

from vistax.plots.dendrogram import draw_tree
from vistax.taxonomy.newick import read_newick
from vistax.taxonomy.subset import matrix_for
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    tree, names = read_newick(job.input.tree), loading.training_images(job).names
    affinity = matrix_for(tree.names, sparse.load_npz(job.input.affinity), names)
    title = f"{job.settings['title']}: {job.wildcards['method']}"
    draw_tree(tree, job.output["figure"], title, affinity)
