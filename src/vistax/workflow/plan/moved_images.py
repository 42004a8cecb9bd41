"""Find confirmed images again after their folder, table or file of vectors has been moved."""

import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from vistax.collection.correcting.confirmations import SOURCE, is_vector_file
from vistax.collection.correcting.corrections import as_written
from vistax.collection.correcting.decisions import DIGEST_PREFIX, Decision
from vistax.collection.files import content_digest
from vistax.errors import UserError
from vistax.features.own_vectors.confirmed_rows import digests_by_name


def at_present_places(decisions: Iterable[Decision], new_images: str | None) -> list[Decision]:
    """A row whose image has gone gets a new path and source, if the image is found with the row's
    digest. Paths start from the current folder, which is the working directory."""
    digests_in = cache(_digests_if_readable)
    places_for = cache(lambda source: _likely_places(source, new_images))

    def followed(row: Decision) -> Decision:
        if not (row.concerns_new_image and row.digest and (source := row.notes.get(SOURCE))):
            return row
        if os.path.exists(source if is_vector_file(source) else row.path):  # noqa: PTH110
            return row
        for place in places_for(source):
            path, digest = _counterpart(row.path, source, place, digests_in)
            if digest == row.digest.removeprefix(DIGEST_PREFIX):
                notes = {**row.notes, SOURCE: as_written(str(place))}
                return row._replace(path=as_written(path), notes=notes)
        return row

    return list(map(followed, decisions))


def _likely_places(source: str, new_images: str | None) -> list[Path]:
    """The present new images; then the source's name beside them, as an earlier week's would be,
    and in or beside the working directory."""
    name, present = Path(source).name, [Path(new_images).expanduser()] if new_images else []
    folders = [*(place.parent for place in present), Path(), Path("..")]
    places = dict.fromkeys([*present, *(folder / name for folder in folders)])
    is_vectors = is_vector_file(source)
    return [p for p in places if os.path.exists(p) and is_vector_file(p.name) == is_vectors]  # noqa: PTH110


def _counterpart(
    path: str, source: str, place: Path, digests_in: Callable[[Path], dict[str, str]]
) -> tuple[str, str | None]:
    """The image's path if `source` now lies at `place`, and the digest of what is there."""
    if is_vector_file(source):
        return path, digests_in(place).get(path)
    before, now = Path(source), place
    if place.is_file():  # a table, whose paths start beside it
        before, now = before.parent, now.parent
    moved = str(now / os.path.relpath(path, before))
    try:
        return moved, content_digest(moved) if Path(moved).is_file() else None
    except OSError:
        return moved, None


def _digests_if_readable(place: Path) -> dict[str, str]:
    try:
        return {as_written(name): own for name, own in digests_by_name(str(place)).items()}
    except (OSError, UserError):  # it was only a guess
        return {}
