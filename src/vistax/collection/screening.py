"""Try every file once, before the split, so that no later stage meets a bad one."""

from collections.abc import Sequence

import numpy as np

from vistax.collection.decoding.decode import UnreadableImage
from vistax.collection.duplicates.fingerprints import SHAPE, fingerprint
from vistax.collection.entry import Entry
from vistax.collection.files import content_digest
from vistax.progress import mapped


def screen(entries: Sequence[Entry], threads: int) -> tuple[list[dict[str, str]], np.ndarray]:
    """A row for each entry, and the fingerprints of those that are usable.

    A usable file has the digest of its bytes, and an unusable one a reason.
    """
    rows, fingerprints, usable = [], np.empty((len(entries), *SHAPE), np.uint8), 0
    for row, found in mapped(_screen_one, entries, threads, "images checked"):
        rows.append(row)
        if found is not None:
            fingerprints[usable], usable = found, usable + 1
    return rows, fingerprints[:usable]


def _screen_one(entry: Entry) -> tuple[dict[str, str], np.ndarray | None]:
    row = {**entry._asdict(), "digest": ""}
    if entry.reason:
        return row, None
    try:
        found = fingerprint(entry.path)
    except UnreadableImage as error:
        return row | {"reason": error.reason}, None
    return row | {"digest": content_digest(entry.path)}, found
