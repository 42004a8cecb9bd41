"""Sweep the trials' settings once."""

from vistax.studies.experiments.sweep import sweep_rows
from vistax.tables import write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    test, vectors = loading.testing(job)
    seed = int(job.rng().integers(2**63))
    rows = sweep_rows(loading.training(job), vectors, test.labels, job.settings, seed)
    known = {"draw": job.wildcards["draw"]} | job.identity()
    write_table(job.output["table"], (known | row for row in rows))
