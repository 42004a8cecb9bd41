"""List the new images that are most worth labelling, and the groups that may be a new category."""

from vistax.labelling import tables
from vistax.search.predictor import Predictor
from vistax.tables import write_table
from vistax.workflow.run.job import Job
from vistax.workflow.run.labelling import session_of
from vistax.workflow.run.new_images import listed, seen_images


def main(job: Job) -> None:
    model = Predictor.load(job.input.model)
    session, seen = session_of(job, model.saved, seen_images(job))
    queue = tables.queue_rows(session, model, seen, listed(job))
    write_table(job.output["queue"], queue, tables.QUEUE_COLUMNS)
    kinds = tables.kind_rows(session.new_kinds(), seen.paths)
    write_table(job.output["kinds"], kinds, tables.KIND_COLUMNS)
