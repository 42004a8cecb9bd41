"""A labelling session as a job makes it: the model's training images, and the new ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from vistax.arrays import ChosenRows
from vistax.classify.model import batches
from vistax.collection.correcting.confirmations import SOURCE, Confirmations
from vistax.evaluation.seen import Seen
from vistax.features.extract import checked_rows
from vistax.features.new_vectors import OUTPUTS, NewVectors, new_vectors
from vistax.features.own_vectors.confirmed_rows import place_of
from vistax.features.own_vectors.scaling import scaled
from vistax.labelling.screens import Verdict
from vistax.labelling.session import Session
from vistax.labelling.space import SAMPLED
from vistax.model.file import SavedModel
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job
from vistax.workflow.run.new_images import corrections, listed


def session_of(job: Job, saved: SavedModel, seen: Seen) -> tuple[Session, Seen]:
    """With the images that are still readable, in the order of the session's numbers."""
    source, samples = str(job.settings["source"]), listed(job)
    confirmations = Confirmations.among(corrections(job).decisions)
    rows = {
        path: confirmations.of(path, source, digest)
        for path, digest in zip(seen.paths, seen.digests, strict=True)
    }
    # Those of the new images that the model has learned from are taken as new ones, with verdicts.
    checked = {place_of(r.path, r.notes.get(SOURCE, "")) for own in rows.values() for r in own}
    checked |= {place_of(path, source) for path, own in rows.items() if own}  # if they were moved
    training = loading.training_images(job)
    is_checked = [place_of(path) in checked for path in training.paths]
    kept = np.flatnonzero(~(training.is_confirmed & np.array(is_checked)))
    labels = [training.rows[row]["category"] for row in kept.tolist()]
    vectors = ChosenRows(loading.vectors(job, training), kept)
    session, paths = Session(vectors, labels, saved.settings["match"]), list[str]()
    for some, vectors_of_some in _vectors(saved, source, seen.paths, job.threads):
        session.add(vectors_of_some, [samples[path] for path in some])
        paths += some
    session.record(
        Verdict(image, row.to, row.action == "label")
        for image, path in enumerate(paths)
        for row in rows[path]
    )
    places = {path: place for place, path in enumerate(seen.paths)}
    return session, seen.only(places[path] for path in paths)


def vectors_of_pictures(
    saved: SavedModel, paths: Sequence[str], threads: int
) -> Iterator[NewVectors]:
    settings = saved.settings
    return new_vectors(settings["features"], settings, saved.vocabulary, paths, OUTPUTS, threads)


def _vectors(
    saved: SavedModel, source: str, paths: Sequence[str], threads: int
) -> Iterator[tuple[list[str], np.ndarray]]:
    if not saved.takes_pictures:
        names, vectors = checked_rows(saved.vocabulary, source)
        for rows in batches(np.arange(len(names)), SAMPLED):
            yield [names[row] for row in rows], scaled(vectors[rows], saved.vocabulary)
        return
    yield from ((each.paths, each.vectors) for each in vectors_of_pictures(saved, paths, threads))
