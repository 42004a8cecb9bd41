"""Run the cascade on the test images."""

import numpy as np

from vistax.arrays import read_archive
from vistax.cascade.descent import Cascade
from vistax.cascade.leakage import leakage_curve, threshold_rows
from vistax.cascade.levels import Level
from vistax.classify.training_set import kind_of
from vistax.tables import write_table
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    test, vectors = loading.testing(job)
    levels = [Level.from_arrays(read_archive(path)) for path in job.input.levels]
    tree = read_newick(job.input.tree, test.names)
    cascade = Cascade(loading.engine(job), tree, loading.flat(job), levels)
    leakages = job.settings["leakage"]
    kernel_terms = kind_of(job.settings["classifier"]).uses_kernel
    rows, answers = leakage_curve(cascade, levels, leakages, vectors, test.labels, kernel_terms)
    write_table(job.output["curve"], (job.identity() | row for row in rows))
    np.save(job.output["answers"], answers)
    columns = ["leakage", "node", "threshold"]
    write_table(job.output["thresholds"], threshold_rows(cascade, levels, leakages), columns)
