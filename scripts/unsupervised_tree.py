"""List the nodes with their example images, and write the tree."""

from vistax.studies.unsupervised.nodes import leaf_tree, node_table
from vistax.tables import read_table, write_table
from vistax.taxonomy.newick import write_newick
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    nodes = node_table(read_table(job.input.assignments))
    write_table(job.output["table"], nodes)
    write_newick(leaf_tree(nodes), job.output["tree"])
