"""Try every file once, before the split, so that no later stage meets a bad one."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from vistax.images.decode import UnreadableImage, read_picture
from vistax.images.entry import Entry
from vistax.images.inventory import OUTSIDE
from vistax.progress import mapped

# A decoder reads all of a file's data at any size, so the cheapest size finds the same faults.
TRIAL_SIDE = 8


def screen(entries: Sequence[Entry], threads: int) -> list[dict[str, str]]:
    """For each entry: its fields, the digest of its bytes, and why it is unusable.

    A usable file has no reason, and an unusable one no digest.
    """
    return list(mapped(_screen_one, entries, threads, "images checked"))


def _screen_one(entry: Entry) -> dict[str, str]:
    digest, reason = "", ""
    if not entry.category:
        reason = entry.reason or f"{OUTSIDE}, or in a part of the given split that is not used"
    else:
        try:
            read_picture(entry.path, TRIAL_SIDE)
            with Path(entry.path).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        except UnreadableImage as error:
            reason = error.reason
    return {**entry._asdict(), "digest": digest, "reason": reason}
