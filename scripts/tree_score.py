"""Score one tree against the distances."""

from scipy import sparse

from vistax.studies.analyses.tree_scores import tree_scores
from vistax.tables import write_table
from vistax.taxonomy.distances import to_distances
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    tree = read_newick(job.input.tree, loading.training_images(job).names)
    affinity = sparse.load_npz(job.input.affinity).toarray()
    distances = to_distances(affinity, job.settings["distance"], job.settings["distance_power"])
    rows = tree_scores(tree, distances, job.settings["depth"])
    write_table(job.output["table"], (job.identity() | row for row in rows))
