"""Write the answers for the new images, and the files that cannot be read."""

from itertools import chain

import numpy as np

from vistax.classify.model import batches
from vistax.search.answer_rows import answer_rows
from vistax.search.predictor import Answer, Chunk, Predictor
from vistax.tables import write_table
from vistax.workflow.run.job import Job
from vistax.workflow.run.new_images import seen_images


def main(job: Job) -> None:
    model, seen = Predictor.load(job.input.model), seen_images(job)
    parts = map(seen.only, batches(np.arange(len(seen.paths))))
    answers = model.answers_to(Chunk(part.paths, part.findings) for part in parts)
    rows = answer_rows(model, (each for each in answers if isinstance(each, Answer)))
    write_table(job.output["answers"], chain([first := next(rows)], rows), list(first))
    skipped = ({"path": e.path, "reason": e.reason} for e in sorted(seen.errors, key=str))
    write_table(job.output["skipped"], skipped, ("path", "reason"))
