"""Score the root's decisions on the test images."""

from vistax.arrays import read_archive
from vistax.cascade.first_split import ACCURACY_COLUMNS, FirstSplit
from vistax.cascade.levels import Level
from vistax.tables import write_table
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    test, vectors = loading.testing(job)
    tree = read_newick(job.input.tree, test.names)
    level = Level.from_arrays(read_archive(job.input.level))
    root = FirstSplit(loading.engine(job), tree, level, vectors, test.labels)
    rows = (job.identity() | row for row in root.accuracies(job.settings["leakage"]))
    write_table(job.output["accuracy"], rows, [*job.identity(), *ACCURACY_COLUMNS])
    write_table(job.output["margins"], (job.identity() | row for row in root.histogram()))
