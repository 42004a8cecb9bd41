"""Notice a path at the wrong level, and folders that read as well at another level."""
# ruff: noqa: PTH118

import os
from collections import Counter
from itertools import combinations

from vistax.collection.files import (
    contents,
    has_categories,
    innermost,
    look_inside,
    subfolders,
    table_advice,
    with_pictures,
)
from vistax.collection.layouts.categories import Layout, Lineage, differ_only_in_depth
from vistax.collection.layouts.folder_names import SERIAL, names_batch, names_masks, names_pictures
from vistax.collection.layouts.given_split import holds_split, part_folders
from vistax.errors import UserError

# A few folders that each hold many named subfolders are collections rather than categories.
MAX_COLLECTIONS = 10
MIN_COLLECTION_NAMES = 20
# Fewer subfolders than this that recur in every category, as indoor and outdoor do, raise no doubt.
MIN_RECURRING_NAMES = 3
MAX_FOLDERS_INSPECTED = 300
USE_DEEPEST = "set category_level=deepest"


def check_top_level(layout: Layout) -> None:
    """Stop unless the top folders can be the categories."""
    root = layout.root
    filled = with_pictures(root, (name for (name,) in layout.lineages), MAX_COLLECTIONS + 1)
    if len(filled) == 1:
        only = os.path.join(root, filled[0])
        inner_pictures, inner_folders = contents(only)
        if len(inner_pictures) < len(inner_folders) and has_categories(only):
            raise UserError(
                f"{root!r} is a level too high: its only folder of images is {filled[0]!r}. "
                f"Set images to {innermost(only)!r}."
            )
    _require_two(layout, filled)
    if len(filled) <= MAX_COLLECTIONS:
        _refuse_splits(root, filled)
        large = _with_many_names(root, filled)
        if 2 * len(large) >= len(filled):
            raise UserError(
                f"{_too_high(root, large)}. If they are groups of categories, {USE_DEEPEST}; if "
                "they are categories, list their images in a table of paths and labels."
            )


def check_deepest_level(layout: Layout) -> None:
    """Stop unless the deepest folders can be the categories."""
    tops = list(dict.fromkeys(lineage[0] for lineage in layout.lineages))
    _require_two(layout, ["/".join(lineage) for lineage in layout.lineages[:2]])
    if len(tops) <= MAX_COLLECTIONS:
        _refuse_splits(layout.root, tops)


def _require_two(layout: Layout, categories: list[str]) -> None:
    if len(categories) >= 2:
        return
    root = layout.root
    if layout.strays:
        raise UserError(
            f"{root!r} holds images, not a folder per category, so it may be a level too low: "
            f"set images to the folder above it, or to {table_advice(root)}."
        )
    found = f"only one category, {categories[0]!r}" if categories else "no images"
    raise UserError(
        f"{root!r} holds {found}, and at least two categories are needed: give each its own "
        f"subfolder of images, or use {table_advice(root)}."
    )


def _refuse_splits(root: str, folders: list[str]) -> None:
    splits = [name for name in folders if holds_split(innermost(os.path.join(root, name)))]
    if 2 * len(splits) >= len(folders):
        raise UserError(
            f"{_too_high(root, splits)}. If they are categories, list their images in a table of "
            "paths and labels."
        )


def _too_high(root: str, collections: list[str]) -> str:
    return (
        f"{root!r} looks a level too high: it holds whole collections ({_some(collections)}). "
        f"Set images to one of them, such as {innermost(os.path.join(root, collections[0]))!r}"
    )


def _with_many_names(root: str, folders: list[str]) -> list[str]:
    # Subfolders that are merely numbered or dated, or that recur, are batches of one category.
    names = {
        name: {SERIAL.sub("", sub) for sub in subfolders(innermost(os.path.join(root, name)))}
        for name in folders
    }
    times = Counter(sub for inner in names.values() for sub in inner)
    own = {name: sum(times[sub] == 1 for sub in inner) for name, inner in names.items()}
    return [name for name in folders if own[name] >= MIN_COLLECTION_NAMES]


def doubts_about_top(layout: Layout, is_part: bool) -> list[str]:
    """A note if the top folders may be groups of categories, or whole collections."""
    root = layout.root
    step = -(-len(layout.lineages) // MAX_FOLDERS_INSPECTED) or 1
    tops = with_pictures(root, (name for (name,) in layout.lineages[::step]))
    groups = {top: inner for top in tops if (inner := _named_subfolders(os.path.join(root, top)))}
    divided = [top for top in tops if part_folders(subfolders(os.path.join(root, top)))]
    if 2 * len(divided) > len(tops):
        return [
            f"The categories, such as {divided[0]!r}, have subfolders for the parts of a split, "
            "and these are merged. To keep that split, put the parts above the categories, as in "
            f"'train/{divided[0]}', or use a table of paths, labels and parts."
        ]
    times = Counter(name for inner in groups.values() for name in inner)
    if len(times) < MIN_RECURRING_NAMES and 1 not in times.values():
        return []
    top = max(groups, key=lambda name: len(groups[name]))
    if len(groups[top]) < 2 and 2 * len(groups) < len(tops):
        return []
    note = (
        f"The categories are the top folders ({_some(tops)}), each with all the images below it. "
        f"If the folders inside them are the categories, such as {groups[top][0]!r} in {top!r}, "
        f"{USE_DEEPEST}: the folders above them then give the taxonomy."
    )
    if len(tops) <= MAX_COLLECTIONS and len(groups[top]) > 1 and not is_part:
        note += f" To use {top!r} alone, set images to {innermost(os.path.join(root, top))!r}."
    return [note]


def _named_subfolders(folder: str) -> list[str]:
    """The subfolders that could be categories; none if pictures beside them outnumber them."""
    if len(inner := subfolders(folder)) == 1 and names_pictures(inner[0]):
        folder = os.path.join(folder, inner[0])
        inner = subfolders(folder)
    if not inner or len(look_inside(folder, len(inner) + 1)[0]) > len(inner):
        return []
    parts = part_folders(inner)
    named = [n for n in inner if not (n in parts or names_batch(n) or names_pictures(n))]
    return [] if all(map(names_masks, named)) else with_pictures(folder, named)


def doubts_about_deepest(layout: Layout) -> list[str]:
    """Notes if the deepest folders may be batches within the categories above them."""
    nested = [lineage for lineage in layout.lineages if len(lineage) > 1]
    times = Counter(lineage[-1] for lineage in nested)
    suspects = [lineage for lineage in nested if names_batch(lineage[-1]) or times[lineage[-1]] > 1]
    notes = []
    if 2 * len(suspects) > len(nested):
        notes.append(
            f"Each deepest folder is a category, such as {'/'.join(suspects[0])!r}, though most "
            "are only numbered or have the same name as another. If the top folders, such as "
            f"{suspects[0][0]!r}, are the categories, set category_level=top."
        )
    elif pair := _at_two_depths(layout.lineages):
        one, other = ("/".join(lineage) for lineage in pair)
        notes.append(
            f"{one!r} and {other!r} are taken as two categories. If they are one, move their "
            "images into one folder, or merge them on the review page."
        )
    if layout.strays:
        notes.append(
            f"Images that lie beside category folders are skipped ({len(layout.strays):,}, such "
            f"as {layout.strays[0]!r}). To use them, give them a folder of their own."
        )
    return notes


def _at_two_depths(lineages: list[Lineage]) -> tuple[Lineage, Lineage] | None:
    namesakes: dict[str, list[Lineage]] = {}
    for lineage in lineages:
        namesakes.setdefault(lineage[-1], []).append(lineage)
    pairs = (p for own in namesakes.values() for p in combinations(own[:MAX_FOLDERS_INSPECTED], 2))
    return next((pair for pair in pairs if differ_only_in_depth(*pair)), None)


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:MAX_COLLECTIONS])) + ", ..." * (len(names) > MAX_COLLECTIONS)
