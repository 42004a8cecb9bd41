"""Measure one random draw of the categories at each size."""

from vistax.studies.experiments.category_count import draw_rows
from vistax.tables import write_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    test, vectors = loading.testing(job)
    rows = draw_rows(loading.training(job), vectors, test.labels, job.settings, job.rng())
    known = {"draw": job.wildcards["draw"]} | job.identity()
    write_table(job.output["table"], ({"ncat": row["ncat"]} | known | row for row in rows))
