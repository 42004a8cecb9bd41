"""The pictures that a command is given, and those among them that cannot be read."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from vistax.collection.decoding.decode import UnreadableImage
from vistax.collection.layouts.masks import masks_among, pictures_and_masks

log = logging.getLogger(__name__)
Result = TypeVar("Result")


def pictures_in(names: Sequence[str]) -> list[str]:
    """The named files, and the pictures at any depth in the named folders, without masks."""
    folders = {name for name in names if Path(name).is_dir()}
    masks = masks_among(name for name in names if name not in folders)
    found = []
    for name in names:
        if name in folders:
            inside, own_masks = pictures_and_masks(name)
            if not inside:
                log.warning("%r holds no pictures.", name)
            found += sorted(inside)
            masks.update(own_masks)
        elif name not in masks:
            found.append(name)
    if masks:
        what = "mask" if len(masks) == 1 else "masks, such as"
        log.warning("skipped %d segmentation %s %r.", len(masks), what, min(masks))
    return found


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
