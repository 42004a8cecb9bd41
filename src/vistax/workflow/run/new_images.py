"""What the jobs for new images make of their inputs."""

import json
from pathlib import Path

from vistax.collection.correcting.corrections import Corrections
from vistax.errors import UserError
from vistax.evaluation.seen import Seen
from vistax.workflow.run.job import Job


def listed(job: Job) -> dict[str, str]:
    """The sample of each of the job's images, by path."""
    return dict(zip(*json.loads(Path(job.settings["listing"]).read_text()), strict=True))


def seen_images(job: Job) -> Seen:
    """Those of all shards, in the order in which they were listed."""
    seen = Seen.join(list(map(Seen.read, job.input.shards)))
    if not seen.paths:
        raise UserError(f"None of the new images can be read. {seen.errors[0]}")
    rows = {path: row for row, path in enumerate(seen.paths)}
    return seen.only(rows[path] for path in listed(job) if path in rows)


def corrections(job: Job) -> Corrections:
    return Corrections.read(job.settings["corrections"])
