"""Write a tree's page."""

from scipy import sparse

from vistax.figures.tree_page import leaf_pictures, write_page
from vistax.tables import read_table
from vistax.taxonomy.newick import read_newick
from vistax.workflow.stages import loading
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    tree = read_newick(job.input.tree)
    number = {name: k for k, name in enumerate(loading.training_images(job).names)}
    kept = [number[name] for name in tree.names]
    confusion = sparse.load_npz(job.input.confusion)[kept][:, kept].toarray()
    rows = read_table(job.input.train) if job.settings["has_images"] else []
    title = f"{job.settings['title']}: {job.wildcards['method']}"
    write_page(tree, job.output["page"], confusion, leaf_pictures(rows, tree.names), title)
