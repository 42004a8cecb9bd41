"""Write the answers for the new images, and the files that cannot be read."""

from itertools import chain

from vistax.search.answer_rows import answer_rows
from vistax.search.predictor import Predictor
from vistax.tables import write_table
from vistax.workflow.run.job import Job
from vistax.workflow.run.new_images import seen_images


def main(job: Job) -> None:
    model, seen = Predictor.load(job.input.model), seen_images(job)
    rows = answer_rows(model, seen.answers(model))
    write_table(job.output["answers"], chain([first := next(rows)], rows), list(first))
    skipped = ({"path": e.path, "reason": e.reason} for e in sorted(seen.errors, key=str))
    write_table(job.output["skipped"], skipped, ("path", "reason"))
