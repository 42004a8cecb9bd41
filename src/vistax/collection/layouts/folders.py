"""List a collection that is laid out as folders."""
# ruff: noqa: PTH118

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vistax.collection.entry import MASK, UNUSED, Entry, Level, Listing, Origin
from vistax.collection.files import contents, walk_folders
from vistax.collection.layouts.categories import (
    Layout,
    Lineage,
    category_names,
    deepest_layout,
    top_layout,
)
from vistax.collection.layouts.given_split import given_split
from vistax.collection.layouts.label_files import label_files
from vistax.collection.layouts.masks import MaskFinder, masks_under
from vistax.collection.layouts.wrong_level import (
    check_deepest_level,
    check_top_level,
    doubts_about_deepest,
    doubts_about_top,
)
from vistax.tables.label_cells import unlabelled_names


class Reading(NamedTuple):
    """How a folder is understood, before its categories are walked."""

    layouts: dict[str, Layout]  # by role: "train" and then "test", or only ""
    names: dict[Lineage, str]
    unused: list[str]  # paths outside the parts of a given split
    unlabelled: dict[Lineage, str]  # folders such as no_label, each with the name that says so

    @property
    def training(self) -> Layout:
        return next(iter(self.layouts.values()))


def read_folder(root: str, keep: Callable[[str], bool], level: Level) -> Listing:
    """The entries of the categories that `keep` accepts. The layout never depends on `keep`.

    What is left out has the category "". Masks may lie in any category, so the caller that keeps
    "" has all of them walked; other callers walk only their own.
    """
    reading = _read(root, level)
    (check_top_level if level == "top" else check_deepest_level)(reading.training)
    folders = "the folders in" if level == "top" else "the deepest folders under"
    parts = [repr(os.path.relpath(layout.root, root)) for layout in reading.layouts.values()]
    origin = Origin(
        labels=f"the names of {folders} {reading.training.root!r}",
        split=f"the folders {' and '.join(parts)}" if parts[1:] else "",
        non_labels=[reading.names[lineage] for lineage in reading.unlabelled],
        by_folders=True,
    )
    return Listing(list(_entries(reading, keep)), origin)


def _entries(reading: Reading, keep: Callable[[str], bool]) -> Iterator[Entry]:
    keeps_left_out = keep("")
    if keeps_left_out:
        yield from (Entry(path, reason=UNUSED) for path in reading.unused)
    for role, layout in reading.layouts.items():
        if keeps_left_out:
            yield from (Entry(path, role=role, reason=UNUSED) for path in layout.strays)
            for folder in layout.mask_folders:
                yield from masks_under(folder)
        for lineage in layout.lineages:
            category, folder = reading.names[lineage], os.path.join(layout.root, *lineage)
            if lineage in reading.unlabelled:
                why = f"it lies in the folder {reading.unlabelled[lineage]!r}"
                for entry in _list_category(folder, category, role, keeps_left_out, keeps_left_out):
                    yield Entry.without_label(entry.path, why, role) if entry.category else entry
            elif (kept := keep(category)) or keeps_left_out:
                yield from _list_category(folder, category, role, kept, keeps_left_out)


def folder_lineages(root: str) -> dict[str, tuple[str, ...]]:
    """For each of the deepest folders, as a category: the folders above it, from the top down."""
    lineages: dict[str, tuple[str, ...]] = {}
    reading = _read(root, "deepest")
    for lineage, category in reading.names.items():
        if lineage not in reading.unlabelled:
            lineages.setdefault(category, lineage[:-1])
    return lineages


def doubts_about_level(root: str, level: Level = "top") -> list[str]:
    """Notes on a folder that is accepted, but would make as much sense at another level."""
    if not os.path.isdir(root) or label_files(root, preferred=False)[0]:  # noqa: PTH112
        return []  # a table gives the categories
    reading = _read(root, level)
    if level == "deepest":
        return doubts_about_deepest(reading.training)
    return doubts_about_top(reading.training, is_part="train" in reading.layouts)


def _read(root: str, level: Level) -> Reading:
    folders, unused = given_split(root) or ({"": root}, [])
    layout_of = top_layout if level == "top" else deepest_layout
    layouts = {role: layout_of(folder) for role, folder in folders.items()}
    names = category_names(*(layout.lineages for layout in layouts.values()))
    marks = unlabelled_names({step for lineage in names for step in lineage})
    unlabelled = {lineage: step for lineage in names for step in lineage if step in marks}
    return Reading(layouts, names, unused, unlabelled)


def _list_category(
    folder: str, category: str, role: str, with_images: bool, with_masks: bool
) -> Iterator[Entry]:
    finder = MaskFinder(stop_in_doubt=with_images)
    for path, pictures, inner in walk_folders(folder):
        if pictures is None:
            if with_images:
                if path == folder:  # to go on without a whole category would change the experiment
                    contents(folder)
                yield Entry(path, category, role)
            continue
        prefix = os.path.join(path, "")
        masks = finder.among_files(path, pictures)
        if with_images:
            yield from (Entry(prefix + n, category, role) for n in pictures if n not in masks)
        if with_masks:
            for name, owner in masks.items():
                yield Entry(prefix + name, reason=f"{MASK} of {owner}")
        for name in finder.among_folders(path, inner):
            inner.remove(name)
            if with_masks:
                yield from masks_under(prefix + name)
