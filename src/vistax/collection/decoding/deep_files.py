"""Tell from their headers whether files hold deep pictures: those of more than 8 bits a sample.

The Snakefile asks this, so a library is imported only for a file that needs it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from vistax.collection.files import TIFF_STARTS, first_bytes
from vistax.collection.suffixes import suffix_of

SAMPLED = 256  # files with each extension
PNG_START, PNG_DEPTH = b"\x89PNG", slice(24, 25)
PNM_OR_JPEG2000_START = re.compile(rb"P[2356f]\s|\0\0\0\x0cjP  |\xff\x4f\xff\x51")


def has_deep_pictures(paths: Iterable[str]) -> bool:
    """Whether any is deep among a sample of the files, spread evenly over the list."""
    kinds = defaultdict(list)
    for path in paths:
        kinds[suffix_of(path[-6:])].append(path)
    samples = (kind[:: len(kind) // SAMPLED + 1] for kind in kinds.values())
    return any(is_deep(path) for sample in samples for path in sample)


def is_deep(path: str) -> bool:
    """False for a file that cannot be read, which screening will report."""
    start = first_bytes(path, PNG_DEPTH.stop)
    if start.startswith(PNG_START):
        return start[PNG_DEPTH] == bytes([16])
    if start.startswith(TIFF_STARTS) or PNM_OR_JPEG2000_START.match(start):
        from vistax.collection.decoding.decode import has_deep_samples

        return has_deep_samples(path)
    return False
