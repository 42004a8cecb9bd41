"""Git LFS pointers: the few lines of text that a clone without LFS has in place of each picture."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from vistax.collection.entry import Entry
from vistax.collection.files import first_bytes
from vistax.errors import UserError
from vistax.tables.cells import LFS_POINTER

POINTER_START = re.compile(LFS_POINTER)
MIN_BYTES, MAX_BYTES = 100, 300
POINTER = "a Git LFS pointer"  # how the reason for skipping one begins
POINTER_REASON = f"{POINTER}, not the picture: run `git lfs pull` in its repository"


def is_pointer(path: str) -> bool:
    return POINTER_START.match(first_bytes(path, 64)) is not None


def refuse_pointers(entries: Sequence[Entry], sizes: Sequence[int]) -> None:
    """Stop if most files of a category are pointers. Fewer are skipped, as damaged files are.

    Only files of a pointer's size are opened, and just one in a category of tiny pictures.
    """
    small = defaultdict(list)
    for entry, size in zip(entries, sizes, strict=True):
        if MIN_BYTES <= size <= MAX_BYTES and entry.category:
            small[entry.category].append(entry.path)
    totals = Counter(entry.category for entry in entries) if small else Counter()
    for category, paths in small.items():
        if 2 * len(paths) > totals[category] and is_pointer(example := paths[len(paths) // 2]):
            pointers = sum(map(is_pointer, paths))
            if 2 * pointers > totals[category]:
                raise UserError(
                    f"{pointers:,} of the {totals[category]:,} files of {category!r} are Git LFS "
                    f"pointers and not pictures, such as {example!r}. Install Git LFS, and run "
                    "`git lfs install` and `git lfs pull` in a clone of their repository."
                )
