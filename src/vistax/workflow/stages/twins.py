"""The twins among a job's screened files."""

from itertools import chain, compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from vistax.arrays import map_rows
from vistax.dataset.corrections import Screened
from vistax.dataset.twins import Twins, among_pictures, among_vectors
from vistax.workflow.stages.correcting import read_screened
from vistax.workflow.stages.job import Job


def screened_twins(job: Job) -> tuple[Screened, Twins]:
    """The rows of all `shards`. `Twins` numbers those that are usable, once they are corrected."""
    screened = read_screened(job.input.shards, job.settings["correcting"])
    rows, min_match = screened.corrected.rows, job.settings["duplicate_match"]
    if not job.input.fingerprints:
        from vistax.classify.basis import feature_map
        from vistax.features.vector_file import open_vectors

        file = job.settings["vector_file"]
        numbers = [int(row["digest"]) for row in rows if not row["reason"]]
        vectors = open_vectors(file["path"]).vectors()[numbers]
        points = feature_map(vectors, file["parts"]) if min_match else vectors
        return screened, among_vectors(points, min_match, job.threads)
    # Joined on disk: the fingerprints of a million images are 4 GB.
    shards = list(map(map_rows, job.input.fingerprints))
    pairs = zip(screened.rows, rows, strict=True)
    stays = [not after["reason"] for before, after in pairs if not before["reason"]]
    with TemporaryDirectory(dir=Path(job.input.fingerprints[0]).parent, prefix=".") as folder:
        joined = Path(folder, "joined")
        with joined.open("wb") as written:
            written.writelines(each.data for each in compress(chain(*shards), stays))
        shape = sum(stays), *shards[0].shape[1:]
        fingerprints = np.memmap(joined, np.uint8, "r", shape=shape) if shape[0] else shards[0][:0]
        return screened, among_pictures(fingerprints, min_match, job.threads)
