"""Choose the values that stand for black and white in the collection's deep pictures."""

import json
import logging
from pathlib import Path

from vistax.collection.decoding.shared_scale import shared_scale
from vistax.collection.entry import CONFIRMED
from vistax.tables import read_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    rows = (row for shard in job.input.shards for row in read_table(shard))
    usable = [row for row in rows if not row["reason"] and row["role"] != "test"]
    # Another scale would have every picture described again, each time that some are confirmed.
    own = [row for row in usable if row["role"] != CONFIRMED] or usable
    paths = {row["digest"]: row["path"] for row in own}
    scale = shared_scale(paths[digest] for digest in sorted(paths))
    Path(job.output["scale"]).write_text(json.dumps(scale))
    if scale:
        logging.getLogger("vistax.pictures").info(
            "In pictures of more than 8 bits, %.10g is taken as black and %.10g as white.", *scale
        )
