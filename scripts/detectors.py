"""Score the test objects and the test clutter with each interest detector."""

import numpy as np

from vistax.arrays import read_archive
from vistax.classify.gate import Gate
from vistax.studies.experiments.interest import compare_detectors
from vistax.tables import write_table
from vistax.workflow.run import loading
from vistax.workflow.run.clutter import training_and_test_clutter
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    (test, objects), (clutter, test_clutter) = loading.testing(job), training_and_test_clutter(job)
    gate, vectors = Gate(read_archive(job.input.gate)), np.vstack([objects, test_clutter.vectors])
    scores, costs = compare_detectors(loading.training(job), clutter, gate, vectors, job.rng())
    rows = [
        {"path": row["path"], "category": row["category"], "is_clutter": is_clutter}
        for is_clutter, table in enumerate([test.rows, test_clutter.rows])
        for row in table
    ]
    scored = (row | {name: own[k] for name, own in scores.items()} for k, row in enumerate(rows))
    write_table(job.output["scores"], scored)
    write_table(job.output["costs"], (job.identity() | row for row in costs))
