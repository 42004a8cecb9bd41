"""Find the files that a table names, also where it leaves out their folder or extension."""
# ruff: noqa: PTH118, PTH119, PTH120, PTH122, PTH206

import os
from collections.abc import Sequence

from vistax.collection.entry import PARTS
from vistax.collection.files import walk_pictures
from vistax.collection.layouts.folder_names import has_part_word, part_in
from vistax.collection.layouts.masks import masks_among
from vistax.collection.suffixes import PICTURE_SUFFIXES, suffix_of
from vistax.errors import UserError
from vistax.tables.labels import LabelRow


def is_picture_name(name: str) -> bool:
    return suffix_of(name) in PICTURE_SUFFIXES


def part_named(name: str) -> str:
    """The part that a name such as train_images or Test2 speaks of: train, test, val or none."""
    found = has_part_word(name) and part_in(name)
    return found[0] if found else ""


def locate(table: str, rows: Sequence[LabelRow]) -> list[str]:
    """Each row's path. The table's folder is searched only if no path is right as it stands."""
    folder = os.path.join(os.path.dirname(table), "")
    names = [_tidy(folder, row.path) for row in rows]
    paths = [os.path.join(folder, name) for name in names]
    if any(map(os.path.isfile, paths)):
        return paths
    found = _search(table, folder, names, rows)
    if not any(found):
        if "://" in rows[0].path:
            raise UserError(
                f"{table}, line {rows[0].line}: {rows[0].path!r} is a web address, and vistax "
                "downloads no listed images. Download them, and give their paths instead."
            )
        raise UserError(
            f"None of the files in {table} exists (line {rows[0].line}: {paths[0]!r}), in any "
            "folder below it. Write absolute paths, or move the table to a folder above the images."
        )
    return [folder + inside if inside else path for inside, path in zip(found, paths, strict=True)]


def _tidy(folder: str, name: str) -> str:
    # A backslash is legal in a file name, though seldom meant.
    if "\\" in name and not os.path.lexists(os.path.join(folder, name)):
        name = name.replace("\\", "/")
    return name.removeprefix("./")


def _search(table: str, folder: str, names: list[str], rows: Sequence[LabelRow]) -> list[str]:
    """For each name, the path from `folder` of the picture that ends in it; empty if none does."""
    matches: dict[str, list[str]] = {name: [] for name in names}
    padded: dict[str, list[str]] = {name: [] for name in names}  # a spreadsheet shows 0092 as 92
    start = os.path.abspath(folder)
    for path in walk_pictures(start):
        steps = path.removeprefix(start).lstrip(os.sep).split(os.sep)
        for tail in ("/".join(steps[k:]) for k in range(len(steps))):
            for key in {tail, os.path.splitext(tail)[0]} & matches.keys():
                matches[key].append("/".join(steps))
        if (stem := os.path.splitext(steps[-1])[0]).isdecimal() and str(int(stem)) in padded:
            padded[str(int(stem))].append("/".join(steps))
    namesakes = (paths for paths in (*matches.values(), *padded.values()) if paths[1:])
    masks = masks_among(folder + path for paths in namesakes for path in paths)
    usual_part = part_named(os.path.basename(table)) or "train"
    found = []
    winners: set[str] = set()
    losers: set[str] = set()
    for name, row in zip(names, rows, strict=True):
        part = PARTS.get(row.split.casefold(), usual_part)
        candidates = (path for path in matches[name] or padded[name] if folder + path not in masks)
        ranked = sorted((_unlikeliness(path, row.label, part), path) for path in candidates)
        if ranked[1:] and ranked[0][0] == ranked[1][0]:
            raise UserError(
                f"None of the files in {table} exists as written, and {name!r} on line {row.line} "
                f"could be {ranked[0][1]!r} or {ranked[1][1]!r}. Write whole paths, or move the "
                "table into the images' folder."
            )
        found.append(ranked[0][1] if ranked else "")
        if ranked[1:]:
            winners.add(os.path.dirname(found[-1]))
            losers.update(os.path.dirname(path) for _, path in ranked[1:])
    # Where train/ and test/ use the same ids, a test image must not stand in for a missing one.
    losers -= winners
    return ["" if os.path.dirname(path) in losers else path for path in found]


def _unlikeliness(path: str, label: str, part: str) -> tuple[bool, bool, bool]:
    """Of pictures with one name, the likeliest is no mask, in the row's part, under its label."""
    folder = os.path.dirname(path)
    steps = folder.split("/")
    is_mask = any("mask" in step.casefold() for step in steps if step != label)
    return is_mask, part_named(folder) != part, label not in steps
