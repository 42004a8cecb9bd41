"""Draw a tree."""

from vistax.figures.dendrogram import draw_tree
from vistax.taxonomy.newick import read_newick
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    title = f"{job.settings['title']}: {job.wildcards['method']}"
    draw_tree(read_newick(job.input.tree), job.output["figure"], title)
