"""Put the mean confusion in each tree's order."""

from scipy import sparse

from vistax.tables import write_table
from vistax.taxonomy.newick import read_newick
from vistax.taxonomy.ordering import ordered_confusion
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    names = loading.training_images(job).names
    confusion = sparse.load_npz(job.input.confusion)
    rows = (
        {"method": method, "ntrain": job.settings["largest_ntrain"], "split": 0} | row
        for method, path in zip(job.settings["methods"], job.input.trees, strict=True)
        for row in ordered_confusion(confusion, read_newick(path, names))
    )
    write_table(job.output["table"], rows)
