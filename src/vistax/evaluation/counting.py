"""Count the images of each category in some samples, from their files."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from vistax.collection.correcting.confirmations import Confirmations
from vistax.collection.correcting.corrections import Corrections
from vistax.collection.intake import is_table, list_pictures
from vistax.errors import UserError
from vistax.evaluation.counts import Check, checks_of, count_samples
from vistax.evaluation.seen import Seen, see_pictures, see_vectors
from vistax.features.new_images import holds_vectors, list_new, require_suited
from vistax.machine import cores
from vistax.model.file import model_id
from vistax.search.predictor import Predictor

log = logging.getLogger(__name__)


def count(
    model: str | Path,
    samples: str | Path | Iterable[str | Path],
    *,
    groups: bool = False,
    subfolders: bool = False,
    corrections: str | Path | None = None,
    keep: float | None = None,
    threads: int | None = None,
) -> list[dict[str, Any]]:
    """The rows of `vistax count --json`: for each sample and category, the number of images.

    A sample is a folder, a table of paths or a file of vectors. With `subfolders`, each of them
    holds several. `groups` adds the taxonomy's groups. An image that the table of `corrections`
    labels counts as it was labelled.
    """
    predictor, table = Predictor.load(model, keep), Corrections.read(corrections)
    named = [samples] if isinstance(samples, str | os.PathLike) else samples
    sources = list(dict.fromkeys(os.path.normpath(each) for each in named))
    listings = list(_listings(predictor.saved.takes_pictures, sources, subfolders))
    if not any(sample_of for _, sample_of in listings):
        raise UserError("Found no images to count: check the paths.")
    if predictor.calibration is None:
        log.warning("this model has no probabilities, so these are tallies of its best guesses.")
    labels = Confirmations.among(table.decisions, os.path.dirname(corrections or ""))  # noqa: PTH120
    seen, checks = [], list[list[Check]]()
    for source, sample_of in listings:
        seen.append(_see(predictor, source, list(sample_of), threads or cores(), bool(labels)))
        # A table's paths start from its own folder, and the samples' from here.
        here = seen[-1]._replace(paths=[os.path.abspath(path) for path in seen[-1].paths])
        own = seen[-1] if holds_vectors(source) else here
        checks.append(checks_of(own, labels, os.path.abspath(source)))
    if not any(each.paths for each in seen):
        raise UserError("Found no image that can be read: check the paths.")
    names, about = {check.label for own in checks for check in own}, {"model": model_id(model)}
    return [
        row._asdict() | about
        for (source, sample_of), images, own in zip(listings, seen, checks, strict=True)
        for row in count_samples(
            predictor, images, sample_of or {"": source}, own, groups, table.final_name, names
        )
    ]


def _listings(
    takes_pictures: bool, sources: Sequence[str], subfolders: bool
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each source, with the sample of each of its images. Single pictures, as a shell's `*` names
    them, are a sample with the others from their folder."""
    loose = []
    for source in sources:
        if not os.path.exists(source):  # noqa: PTH110
            raise UserError(f"{source!r} does not exist: check the path.")
        require_suited(takes_pictures, source)
        if not (os.path.isdir(source) or is_table(source) or holds_vectors(source)):  # noqa: PTH112
            loose.append(source)
            continue
        paths, own, notes = list_new(source)
        for note in notes:
            log.warning("%s", note)
        if not subfolders:
            if len(parts := set(own)) > 1 and len(sources) == 1:
                log.info("%r is one sample. --subfolders would count %d apart.", source, len(parts))
            own = [source] * len(paths)
        elif len(sources) > 1:
            own = [os.path.join(source, sample) for sample in own]  # noqa: PTH118
        yield source, dict(zip(paths, own, strict=True))
    if paths := list_pictures(loose).paths:
        yield os.curdir, {path: os.path.dirname(path) or os.curdir for path in paths}  # noqa: PTH120


def _see(model: Predictor, source: str, paths: list[str], threads: int, digests: bool) -> Seen:
    if not model.saved.takes_pictures:
        return see_vectors(model, source)
    seen = see_pictures(model, paths, threads, digests)
    seen.name_unreadable()
    if seen.errors:
        log.warning(
            "%d of %d files could not be read, and are not counted.", len(seen.errors), len(paths)
        )
    return seen
