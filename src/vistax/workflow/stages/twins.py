"""The twins among a job's screened files."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from vistax.arrays import map_rows
from vistax.dataset.twins import Twins, among_pictures, among_vectors
from vistax.tables import read_table
from vistax.workflow.stages.job import Job


def screened_twins(job: Job) -> tuple[list[dict[str, str]], Twins]:
    """The rows of all `shards`. `Twins` numbers those among them that are usable."""
    rows = [row for shard in job.input.shards for row in read_table(shard)]
    min_match = job.settings["duplicate_match"]
    if not job.input.fingerprints:
        from vistax.classify.basis import feature_map
        from vistax.features.vector_file import open_vectors

        file, numbers = job.settings["vector_file"], [int(r["digest"]) for r in rows if r["digest"]]
        vectors = open_vectors(file["path"]).vectors()[numbers]
        points = feature_map(vectors, file["parts"]) if min_match else vectors
        return rows, among_vectors(points, min_match, job.threads)
    # Joined on disk: the fingerprints of a million images are 4 GB.
    shards = list(map(map_rows, job.input.fingerprints))
    with TemporaryDirectory(dir=Path(job.input.fingerprints[0]).parent, prefix=".") as folder:
        joined = Path(folder, "joined")
        with joined.open("wb") as written:
            written.writelines(shard.data for shard in shards if len(shard))
        shape = sum(map(len, shards)), *shards[0].shape[1:]
        fingerprints = np.memmap(joined, np.uint8, "r", shape=shape) if shape[0] else shards[0]
        return rows, among_pictures(fingerprints, min_match, job.threads)
