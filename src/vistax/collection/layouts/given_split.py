"""Recognise the folders of a given split, such as `train` and `test`, by whatever names."""
# ruff: noqa: PTH114, PTH118

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vistax.collection.entry import PARTS
from vistax.collection.files import (
    contents,
    has_categories,
    innermost,
    subfolders,
    table_advice,
    with_pictures,
)
from vistax.collection.layouts.folder_names import (
    has_filler,
    has_part_word,
    names_masks,
    names_spare_part,
    part_in,
)
from vistax.collection.layouts.masks import MaskFinder
from vistax.errors import UserError

IF_CATEGORIES = "If they are categories, list the images in a table of paths and labels."


class Split(NamedTuple):
    folders: dict[str, str]  # "train" and "test" -> the folder that holds their categories
    unused: list[str]  # the pictures, and folders of pictures, that lie outside those two


def part_folders(folders: Sequence[str]) -> dict[str, str]:
    """The folders whose names differ only in the part of a split, each with its part."""
    alike: dict[str, dict[str, str]] = defaultdict(dict)
    for name in folders:
        if (found := part_in(name)) and not names_masks(name):
            alike[found[1]][name] = found[0]
    plain = {name: PARTS[name.casefold()] for name in folders if name.casefold() in PARTS}
    groups = [alike[""]] if len(set(plain.values())) > 1 else alike.values()
    parts = {
        n: part for group in groups if len(set(group.values())) > 1 for n, part in group.items()
    }
    # Beside "test", a "test_small" is a spare.
    return {n: part for n, part in parts.items() if n in plain or part not in plain.values()}


def holds_split(folder: str) -> bool:
    parts = part_folders(subfolders(folder))
    return any(has_categories(os.path.join(folder, name)) for name in parts)


def given_split(root: str) -> Split | None:
    """The split that the root's folders make up, or None if they are categories."""
    pictures, folders = contents(root)
    parts = part_folders(folders)
    if not parts:
        _check_loose_names(root, folders)
        return None
    if not _is_split(root, parts, [name for name in folders if name not in parts]):
        return None
    names = {part: name for name, part in parts.items()}
    if len(parts) > len(names):
        raise UserError(
            f"{root!r} holds two folders for the same part of its split ({', '.join(parts)}): "
            "merge them, or move one away."
        )
    train, beside_train = _unwrap(os.path.join(root, names["train"]), ())
    for name in (names[part] for part in ("test", "val") if part in names):
        test, beside_test = _unwrap(os.path.join(root, name), subfolders(train))
        if len(with_pictures(test, contents(test)[1], 2)) == 2:
            spare = with_pictures(root, (f for f in folders if f not in (name, names["train"])))
            unused = [os.path.join(root, other) for other in pictures + spare]
            return Split({"train": train, "test": test}, unused + beside_train + beside_test)
    raise UserError(
        f"The test images in {root!r} are not sorted into category folders: sort them, or set "
        f"images to {train!r} to draw both parts from the training images. If "
        f"{' and '.join(parts)} are categories, list the images in a table of paths and labels."
    )


def _is_split(root: str, parts: dict[str, str], others: list[str]) -> bool:
    """Whether folders that are named like parts are such, and not categories like the others."""
    others = [name for name in others if not (has_part_word(name) and names_masks(name))]
    neighbours = with_pictures(root, others, len(parts) + 1)
    trains = [name for name, part in parts.items() if part == "train"]
    if not any(has_categories(os.path.join(root, name)) for name in trains):
        if neighbours and not all(map(has_filler, parts)):
            return False
        for name in parts:
            contents(os.path.join(root, name))
        raise UserError(
            f"{root!r} holds the parts of a split ({', '.join(parts)}) but no train folder with "
            f"a subfolder per category: sort the images that way, or use {table_advice(root)}."
        )
    if not _sharing_subfolders(root, trains[0], [name for name in parts if name != trains[0]]):
        return len(neighbours) <= len(parts)
    candidates = [name for name in others if not (names_spare_part(name) or names_masks(name))]
    if alike := _sharing_subfolders(root, trains[0], candidates):
        raise UserError(
            f"In {root!r}, {' and '.join(parts)} may be the parts of a split, or categories like "
            f"{alike[0]!r}, which has the same subfolders. If they are a split, move the other "
            f"folders away. {IF_CATEGORIES}"
        )
    return True


def _check_loose_names(root: str, folders: list[str]) -> None:
    """Stop where the layout is a split's but the names are not, as with train and test_tube."""
    parts = {name: found[0] for name in folders if has_part_word(name) and (found := part_in(name))}
    trains = [name for name, part in parts.items() if part == "train"]
    if not trains:
        return
    tests = _sharing_subfolders(root, trains[0], [name for name in parts if name not in trains])
    others = [name for name in folders if name not in parts]
    # With several neighbours, or with one of the same make, they are plainly categories.
    if not tests or len(with_pictures(root, others, 2)) == 2:
        return
    if not _sharing_subfolders(root, trains[0], others):
        raise UserError(
            f"In {root!r}, {trains[0]!r} and {tests[0]!r} have the same subfolders, so they may "
            "be the parts of a split, or two categories. If they are a split, rename them "
            f"'train' and 'test'. {IF_CATEGORIES}"
        )


def _sharing_subfolders(root: str, train: str, others: list[str]) -> list[str]:
    """The other folders that have two or more of the training folder's subfolders."""

    def inside(name: str) -> set[str]:
        return set(subfolders(innermost(os.path.join(root, name))))

    categories = inside(train)
    return [name for name in others if len(categories & inside(name)) > 1]


def _unwrap(folder: str, categories: Collection[str]) -> tuple[str, list[str]]:
    """Go down through folders that only wrap the categories, as in `train/train/cat`.

    Also gives what lies beside the way down. A folder among `categories` is never a wrapper.
    """
    pictures, folders = contents(folder)
    masks = MaskFinder().among_folders(folder, folders)
    filled = with_pictures(folder, (name for name in folders if name not in masks), 2)
    if len(filled) == 1 and filled[0] not in categories:
        inner = os.path.join(folder, filled[0])
        if not os.path.islink(inner) and has_categories(inner):
            found, beside = _unwrap(inner, categories)
            return found, [os.path.join(folder, name) for name in pictures + masks] + beside
    return folder, []
