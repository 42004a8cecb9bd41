"""The labelled images that a saved model is tested on, from any collection that `train` takes."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from vistax.collection.correcting.confirmations import SOURCE, Confirmations, is_vector_file
from vistax.collection.correcting.corrections import Corrections, root_of
from vistax.collection.correcting.decisions import DIGEST_PREFIX
from vistax.collection.entry import Entry
from vistax.collection.layouts.listing import read_collection
from vistax.collection.survey import Selection
from vistax.errors import UserError
from vistax.evaluation.seen import Seen, see_pictures, see_vectors
from vistax.features.kept_batch import digest_if_readable
from vistax.features.new_images import holds_vectors, require_suited
from vistax.features.own_vectors.confirmed_rows import digests_by_name, vector_digests
from vistax.features.own_vectors.vector_labels import entries, open_labelled
from vistax.progress import mapped
from vistax.search.predictor import Answer, Predictor

log = logging.getLogger(__name__)


class Image(NamedTuple):
    entry: Entry
    digest: str  # of its content; empty for a file that cannot be read
    file: str = ""  # of vectors, in which its path is a row's name


def labelled_images(
    source: str,
    selection: Selection,
    labels: str | None,
    corrections: str | None,
    threads: int,
) -> tuple[list[Image], Counter[str]]:
    """With the numbers of the others, by why they are left out. `labels` is a file of them for
    vectors. Where `source` is the table of `corrections`, the images are those that it labels."""
    if not os.path.exists(source):  # noqa: PTH110
        raise UserError(f"{source!r} does not exist: check the path.")
    if Path(source).name == Path(corrections or "corrections.tsv").name and Path(source).is_file():
        images, root, table = _confirmed(source, threads), None, Corrections()
    elif holds_vectors(source):
        file, root, table = (
            open_labelled(source, labels, selection.column.group),
            None,
            Corrections.read(corrections),
        )
        digests = vector_digests(file.vectors())
        images = [
            Image(*each, source) for each in zip(entries(file, len(digests)), digests, strict=True)
        ]
    else:
        listed, origin = read_collection(source, lambda _: True, selection.column, selection.level)
        for note in origin.notes:
            log.warning("%s", note)
        images, root, table = (
            _pictures(listed, threads),
            root_of(source),
            Corrections.read(corrections),
        )
    rows = [image.entry._asdict() for image in images]
    rows = table.apply(rows, [image.digest for image in images], root).rows
    kept, others, met = [], Counter[str](), set()
    for image, row in zip(images, rows, strict=True):
        if not image.entry.category or image.entry.reason:
            others["unlabelled"] += 1
        elif row["reason"] or not all(
            map(selection.keeps, (image.entry.category, row["category"]))
        ):
            others["excluded"] += 1
        elif image.digest in met:
            others["copies"] += 1
        else:
            kept.append(image._replace(entry=Entry(**row)))
            if image.digest and not image.file:  # equal vectors may be of different images
                met.add(image.digest)
    return kept, others


def require_suited_to(model: Predictor, images: Sequence[Image], source: str) -> None:
    for file in {image.file for image in images}:
        require_suited(model.saved.takes_pictures, file or source)


def answers_for(
    model: Predictor, images: Sequence[Image], threads: int, kept_in: str | None
) -> list[Answer | None]:
    """None for a picture that cannot be read. `kept_in` is as for `see_pictures`."""
    paths = [image.entry.path for image in images]
    if model.saved.takes_pictures:
        seen = see_pictures(model, paths, threads, kept_in=kept_in)
    else:
        by_file = groupby(images, lambda image: image.file)
        seen = Seen.join([see_vectors(model, f, [i.entry.path for i in own]) for f, own in by_file])
    seen.name_unreadable()
    answers, unreadable = seen.answers(model), {error.path for error in seen.errors}
    return [None if path in unreadable else next(answers) for path in paths]


def _pictures(listed: Sequence[Entry], threads: int) -> list[Image]:
    def image(entry: Entry) -> Image:
        return Image(entry, digest_if_readable(entry.path) if entry.category else "")

    return list(mapped(image, listed, threads, "files compared"))


def _confirmed(table: str, threads: int) -> list[Image]:
    """Those that are still where they were labelled."""
    folder, images = os.path.dirname(table), []  # noqa: PTH120
    rows = [
        row for row in Confirmations.among(Corrections.read(table).decisions).labels() if row.to
    ]
    rows.sort(key=lambda row: row.notes.get(SOURCE, ""))
    for source, own in groupby(rows, lambda row: row.notes.get(SOURCE, "")):
        labelled, file = list(own), os.path.join(folder, source)  # noqa: PTH118
        if not is_vector_file(source):
            places = [Entry(os.path.join(folder, row.path), row.to) for row in labelled]  # noqa: PTH118
            found = _pictures(places, threads)
        else:
            digests = digests_by_name(file) if Path(file).is_file() else {}
            found = [Image(Entry(r.path, r.to), digests.get(r.path, ""), file) for r in labelled]
        for row, image in zip(labelled, found, strict=True):
            if image.digest and row.digest in ("", DIGEST_PREFIX + image.digest):
                images.append(image)
    if lost := len(rows) - len(images):
        log.warning("%d of the images that %s labels have gone or changed.", lost, table)
    return images
