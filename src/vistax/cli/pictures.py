"""The pictures that a command is given, and those among them that cannot be read."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from vistax.collection.decoding.decode import UnreadableImage
from vistax.collection.intake import list_pictures

log = logging.getLogger(__name__)
Result = TypeVar("Result")


def pictures_in(names: Sequence[str]) -> list[str]:
    """The paths of the pictures in these files, folders and tables. Says what is left out."""
    found = list_pictures(names)
    for note in found.notes:
        log.warning("%s", note)
    return found.paths


def readable(results: Iterable[Result | UnreadableImage]) -> Iterator[Result]:
    """Report the errors as they come, and their number at the end."""
    skipped = total = 0
    for total, result in enumerate(results, 1):  # noqa: B007
        if isinstance(result, UnreadableImage):
            log.warning("skipped %r: %s.", result.path, result.reason)
            skipped += 1
        else:
            yield result
    if skipped:
        log.warning("%d of %d files could not be read.", skipped, total)
