"""The clutter that a job is given."""

from vistax.arrays import map_rows
from vistax.model.clutter import split_clutter
from vistax.model.gate import Clutter
from vistax.tables import read_table
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def training_and_test_clutter(job: Job) -> list[Clutter]:
    rows, vectors = read_table(job.input.clutter), map_rows(job.input.clutter_vectors)
    protocol = job.settings["interest_images"], job.settings["seed"], loading.split(job)
    return [Clutter([rows[k] for k in own], vectors[own]) for own in split_clutter(rows, *protocol)]
