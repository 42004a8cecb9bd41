"""List images where no label is needed: those of folders, files, tables and exports.

`survey.Selection.entries` lists them with their labels. Both pass over the same masks and junk.
"""
# ruff: noqa: PTH112, PTH119, PTH120

import os
from collections.abc import Sequence
from typing import NamedTuple

from vistax.collection.files import JUNK_FOLDERS, starts_like_picture
from vistax.collection.layouts.masks import masks_among, pictures_and_masks
from vistax.collection.suffixes import TABLES, suffix_of
from vistax.errors import UserError


class Pictures(NamedTuple):
    paths: list[str]  # none has been decoded, so some may be missing or damaged
    samples: list[str]  # for each path; empty if neither a table nor a subfolder gives one
    notes: list[str]  # sentences for the user about what was left out


def list_pictures(sources: Sequence[str]) -> Pictures:
    """The pictures in the order of `sources`, and those of a folder in the order of their paths.

    A picture's sample is the one that its table gives, or else the first folder on the way to it
    from the named folder or table.
    """
    sources = [s for s in sources if os.path.basename(s).casefold() not in JUNK_FOLDERS] or sources
    files = {name for name in sources if not (os.path.isdir(name) or is_table(name))}
    masks, notes = masks_among(files), []
    found: list[tuple[str, str, bool]] = []  # path, sample, and whether a table lists it
    for name in sources:
        if name in files:
            found += [(name, "", False)] * (name not in masks)
            continue
        # The readers of tables take 20 ms to import, which a single picture should not wait for.
        from vistax.collection.layouts.samples import samples_in_export, samples_in_table

        if os.path.isdir(name):
            inside, own_masks = pictures_and_masks(name)
            masks.update(own_masks)
            notes += [f"{name!r} holds no pictures."] * (not inside)
            given = samples_in_export(name, notes) if inside else {}
            found += ((p, given.get(p) or _first_folder(p, name), False) for p in sorted(inside))
        else:
            try:
                rows, folder = samples_in_table(name), os.path.dirname(name)
                found += ((p, own or _first_folder(p, folder), True) for p, own in rows.items())
            except UserError as error:
                if not sources[1:]:
                    raise
                notes.append(f"skipped {name!r}: {error}")
    if masks:
        what = "mask" if len(masks) == 1 else "masks, such as"
        notes.append(f"skipped {len(masks)} segmentation {what} {min(masks)!r}.")
    if any(is_listed for *_, is_listed in found):
        # A shell's photos/* names a table along with its pictures, which must not count twice.
        once: dict[str, tuple[str, str, bool]] = {}
        for path, sample, is_listed in found:
            first = once.setdefault(key := os.path.abspath(path), (path, sample, is_listed))
            if is_listed and sample:
                once[key] = first[0], sample, is_listed
        found = list(once.values())
    return Pictures([each[0] for each in found], [each[1] for each in found], notes)


def is_table(name: str) -> bool:
    return suffix_of(name) in TABLES and not starts_like_picture(name)


def _first_folder(path: str, root: str) -> str:
    """Empty for a picture that lies in the root itself, or outside it."""
    if not (root and path.startswith(start := root.rstrip(os.sep) + os.sep)):
        path, start = os.path.relpath(path, root or os.curdir), ""
    first, below, _ = path.removeprefix(start).lstrip(os.sep).partition(os.sep)
    return first if below and first != os.pardir else ""
