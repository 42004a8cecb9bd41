"""What a model finds for a batch of images, before any is judged: the slow part of an answer."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vistax.arrays import read_archive, write_archive
from vistax.classify.flat import Candidates
from vistax.classify.model import batches
from vistax.collection.decoding.decode import UnreadableImage
from vistax.features.embedding import as_recorded
from vistax.features.extract import checked_rows
from vistax.features.kept_batch import AT_ONCE, KeptBatch, digest_if_readable
from vistax.features.own_vectors.confirmed_rows import vector_digests
from vistax.features.own_vectors.scaling import scaled
from vistax.features.storage.kept_outputs import KeptOutputs
from vistax.progress import tracked
from vistax.search.predictor import Answer, Chunk, Predictor
from vistax.search.stages import Findings

log = logging.getLogger(__name__)
NAMED_ERRORS = 5


class Seen(NamedTuple):
    """The first three fields are of the images that could be read."""

    paths: list[str]
    digests: list[str]  # of their content; for pictures, only if they were asked for
    findings: Findings
    errors: list[UnreadableImage]

    @classmethod
    def join(cls, parts: Sequence["Seen"]) -> "Seen":
        return cls(
            [path for part in parts for path in part.paths],
            [digest for part in parts for digest in part.digests],
            Findings.join([part.findings for part in parts if part.paths]),
            [error for part in parts for error in part.errors],
        )

    def only(self, rows: Iterable[int]) -> "Seen":
        rows = np.fromiter(rows, int)
        paths, digests = ([column[k] for k in rows.tolist()] for column in self[:2])
        return Seen(paths, digests, self.findings.only(rows), self.errors)

    def answers(self, model: Predictor) -> Iterator[Answer]:
        parts = map(self.only, batches(np.arange(len(self.paths))))
        found = model.answers_to(Chunk(part.paths, part.findings) for part in parts)
        return (answer for answer in found if isinstance(answer, Answer))

    def name_unreadable(self) -> None:
        """Log the first few files that could not be read."""
        for error in self.errors[:NAMED_ERRORS]:
            log.warning("skipped %r: %s.", error.path, error.reason)

    def write(self, file: str | Path) -> None:
        """As JSON, a name takes only its own length, and need not be valid text."""
        text = json.dumps([self.paths, self.digests, [(e.path, e.reason) for e in self.errors]])
        candidates, _, is_inside, interest = self.findings
        arrays = {"text": np.frombuffer(text.encode(), np.uint8), **candidates._asdict()}
        write_archive(file, {**arrays, "is_inside": is_inside, "interest": interest}.items())

    @classmethod
    def read(cls, file: str | Path) -> "Seen":
        arrays = read_archive(file)
        paths, digests, errors = json.loads(arrays["text"].tobytes())
        best = Candidates(arrays["categories"], arrays["scores"])
        findings = Findings(best, best, arrays["is_inside"], arrays["interest"])
        return cls(paths, digests, findings, [UnreadableImage(*error) for error in errors])


def see_pictures(
    model: Predictor,
    paths: Sequence[str],
    threads: int = 1,
    with_digests: bool = False,
    kept_in: str | None = None,
) -> Seen:
    """A network's outputs are looked for in the folder `kept_in`, and new ones are kept there."""
    if kept_in and "encoder" in model.saved.vocabulary:
        parts = _with_kept_outputs(model, paths, threads, kept_in)
    else:
        parts = (_of_chunk(chunk, with_digests) for chunk in model.read(paths, 1, threads))
    done: list[Seen] = []

    def images() -> Iterator[int]:
        for part in parts:
            done.append(part)
            yield from range(len(part.paths) + len(part.errors))

    for _ in tracked(images(), len(paths), "images"):
        pass
    return Seen.join(done)


def see_vectors(model: Predictor, file: str, names: Sequence[str] | None = None) -> Seen:
    """The rows with these names, or all of them."""
    every, vectors = checked_rows(model.saved.vocabulary, file)
    row_of, parts = {name: row for row, name in enumerate(every)}, []
    for rows in batches(np.array([row_of[name] for name in (every if names is None else names)])):
        found = model.last_stage.find(scaled(vectors[rows], model.saved.vocabulary))
        parts.append(Seen([every[k] for k in rows], vector_digests(vectors[rows]), found, []))
    return Seen.join(parts)


def _of_chunk(chunk: Chunk, with_digests: bool) -> Seen:
    paths = [each for each in chunk.images if isinstance(each, str)]
    digests = [digest_if_readable(path) if with_digests else "" for path in paths]
    errors = [each for each in chunk.images if isinstance(each, UnreadableImage)]
    return Seen(paths, digests, chunk.findings, errors)


def _with_kept_outputs(
    model: Predictor, paths: Sequence[str], threads: int, folder: str
) -> Iterator[Seen]:
    settings = as_recorded(model.saved.settings, model.saved.vocabulary)
    kept, (first_stage, _) = KeptOutputs(folder, settings), model.stages[0]
    for start in range(0, len(paths), AT_ONCE):
        batch = KeptBatch(some := paths[start : start + AT_ONCE], settings, threads, kept)
        batch.outputs(first_stage.stage.views, batch.readable)  # which finds the unreadable files
        good = batch.readable.tolist()
        yield Seen(
            [some[k] for k in good],
            [batch.digests[k] for k in good],
            model.find(batch.readable, batch.vectors),
            list(batch.errors.values()),
        )
