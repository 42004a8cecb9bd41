"""The twins among a job's screened files."""

import numpy as np

from vistax.arrays import ChosenRows, RowFiles
from vistax.collection.correcting.corrections import Screened
from vistax.collection.duplicates.twins import Twins, among_pictures, among_vectors
from vistax.workflow.run.correcting import read_screened
from vistax.workflow.run.job import Job


def screened_twins(job: Job) -> tuple[Screened, Twins]:
    """The rows of all `shards`. `Twins` numbers those that are usable, once they are corrected."""
    screened = read_screened(job.input.shards, job.settings["correcting"])
    rows, min_match = screened.corrected.rows, job.settings["duplicate_match"]
    if not job.input.fingerprints:
        from vistax.classify.feature_map import feature_map
        from vistax.features.own_vectors.confirmed_rows import confirmed_places, read_rows

        file = job.settings["vector_file"]
        places, usable = confirmed_places(file), (row for row in rows if not row["reason"])
        vectors = read_rows(
            [places.get(row["path"]) or (file["path"], int(row["digest"])) for row in usable]
        )
        points = feature_map(vectors, file["parts"]) if min_match else vectors
        return screened, among_vectors(points, min_match, job.threads)
    pairs = zip(screened.rows, rows, strict=True)
    stays = [not after["reason"] for before, after in pairs if not before["reason"]]
    fingerprints = ChosenRows(RowFiles(*job.input.fingerprints), np.flatnonzero(stays))
    categories = [row["category"] for row in rows if not row["reason"]]
    return screened, among_pictures(fingerprints, min_match, job.threads, categories)
