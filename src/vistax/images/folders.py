"""List a collection that is laid out as folders, and notice a path at the wrong level."""
# ruff: noqa: PTH110, PTH114, PTH115, PTH118, PTH119, PTH208

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice

from vistax.errors import UserError
from vistax.images.entry import PARTS, Entry, Level
from vistax.images.files import holds_pictures, look_inside, walk_pictures
from vistax.images.suffixes import suffix_of

# A few folders that each hold many named subfolders are collections rather than categories.
MOST_COLLECTIONS = 10
FEWEST_NAMES = 20
FEWEST_NAMES_TO_DOUBT = 3
SERIAL = re.compile(r"[\da-f-]{8,}|\d+")


def list_folder(root: str, keep: Callable[[str], bool], level: Level = "top") -> Iterator[Entry]:
    """The entries of the categories that `keep` accepts. The layout never depends on `keep`."""
    pictures, folders = _contents(root)
    if parts := _given_split(root, folders):
        for name, role in parts.items():
            yield from _list_categories(os.path.join(root, name), role, keep)
        if keep(""):
            others = [f for f in folders if f not in parts and _filled(root, [f], 1)]
            yield from (Entry(os.path.join(root, name), "", "") for name in pictures + others)
    else:
        _check_level(root, pictures, folders)
        yield from _list_categories(root, "", keep)


def doubts_about_level(root: str, level: Level = "top") -> list[str]:
    """A note on a folder that is accepted, but would make as much sense one level down."""
    folders = _subfolders(root)
    filled = _filled(root, folders, MOST_COLLECTIONS + 1)
    if len(filled) > MOST_COLLECTIONS or _given_split(root, folders):
        return []
    doubtful = []
    for name in filled:
        path = _innermost(os.path.join(root, name))
        pictures, inner = _contents(path)
        if not pictures and len({SERIAL.sub("", sub) for sub in inner}) >= FEWEST_NAMES_TO_DOUBT:
            doubtful.append((path, inner))
    if not doubtful or 2 * len(doubtful) < len(filled):
        return []
    path, inner = doubtful[0]
    return [
        f"The categories are {', '.join(map(repr, filled))}. If you meant the folders inside "
        f"them, such as {inner[0]!r}, then {root!r} is a level too high: set images to {path!r}."
    ]


def _list_categories(root: str, role: str, keep: Callable[[str], bool]) -> Iterator[Entry]:
    pictures, folders = _contents(root)
    if keep(""):
        yield from (Entry(os.path.join(root, name), "", role) for name in pictures)
    for category in filter(keep, folders):
        folder = os.path.join(root, category)
        for path in walk_pictures(folder):
            if path == folder:  # to go on without a whole category would change the experiment
                _contents(folder)
            yield Entry(path, category, role)


def _contents(folder: str) -> tuple[list[str], list[str]]:
    try:
        return look_inside(folder)
    except OSError as error:
        if os.path.islink(folder) and not os.path.exists(folder):
            raise UserError(
                f"{folder!r} is a broken link to {os.readlink(folder)!r}: repair or remove it."
            ) from None
        raise UserError(
            f"Cannot read the folder {folder!r} ({error.strerror}): check its permissions."
        ) from None


def _subfolders(folder: str) -> list[str]:
    try:
        return look_inside(folder)[1]
    except OSError:
        return []


def _filled(root: str, folders: list[str], most: int) -> list[str]:
    """The first few of the folders that hold pictures."""
    return list(islice((f for f in folders if holds_pictures(os.path.join(root, f))), most))


def _has_categories(folder: str) -> bool:
    return bool(_filled(folder, _subfolders(folder), 1))


def _given_split(root: str, folders: list[str]) -> dict[str, str]:
    """The role of the two folders that make up a given split; empty if there is none."""
    names = [name for name in folders if name.casefold() in PARTS]
    paths = {PARTS[name.casefold()]: os.path.join(root, name) for name in names}
    if len(paths) < 2:
        return {}
    if "train" not in paths or not _has_categories(paths["train"]):
        if _filled(root, [name for name in folders if name not in names], 1):
            return {}  # "train" and "test" are categories like their neighbours
        for path in paths.values():
            _contents(path)
        raise UserError(
            f"{root!r} holds the parts of a split ({', '.join(names)}) but no train folder with "
            f"a subfolder per category: sort the images that way, or use {_a_table(root)}."
        )
    if len(names) > len(paths):
        raise UserError(
            f"{root!r} holds two folders for the same part of its split ({', '.join(names)}): "
            "merge them, or move one away."
        )
    _check_level(paths["train"], *_contents(paths["train"]))
    for part in ("test", "val"):
        if part in paths and len(_filled(paths[part], _contents(paths[part])[1], 2)) == 2:
            return {
                os.path.basename(paths["train"]): "train",
                os.path.basename(paths[part]): "test",
            }
    raise UserError(
        f"The test images in {root!r} are not sorted into category folders: sort them, or set "
        f"images to {paths['train']!r} to draw both parts from the training images."
    )


def _check_level(root: str, pictures: list[str], folders: list[str]) -> None:
    filled = _filled(root, folders, MOST_COLLECTIONS + 1)
    if len(filled) == 1:
        only = os.path.join(root, filled[0])
        inner_pictures, inner_folders = _contents(only)
        if len(inner_pictures) < len(inner_folders) and _has_categories(only):
            raise UserError(
                f"{root!r} is a level too high: its only folder of images is {filled[0]!r}. "
                f"Set images to {_innermost(only)!r}."
            )
    if len(filled) < 2:
        if pictures:
            raise UserError(
                f"{root!r} holds images, not a folder per category, so it may be a level too low: "
                f"set images to the folder above it, or to {_a_table(root)}."
            )
        found = f"only one category, {filled[0]!r}" if filled else "no images"
        raise UserError(
            f"{root!r} holds {found}, and at least two categories are needed: give each its own "
            f"subfolder of images, or use {_a_table(root)}."
        )
    if len(filled) <= MOST_COLLECTIONS:
        collections = _collections(root, filled)
        if 2 * len(collections) >= len(filled):
            raise UserError(
                f"{root!r} looks a level too high: it holds whole collections "
                f"({', '.join(map(repr, collections))}). Set images to one of them, such as "
                f"{_innermost(os.path.join(root, collections[0]))!r}; if they really are "
                "categories, list their images in a table of paths and labels."
            )


def _collections(root: str, folders: list[str]) -> list[str]:
    """The folders that look like collections of their own."""
    inner = {name: _innermost(os.path.join(root, name)) for name in folders}
    # Subfolders that are merely numbered or dated, or that recur, are batches of one category.
    names = {
        name: {SERIAL.sub("", sub) for sub in _subfolders(path)} for name, path in inner.items()
    }
    found = []
    for name, path in inner.items():
        own = names[name].difference(*(names[other] for other in folders if other != name))
        parts = [sub for sub in _subfolders(path) if sub.casefold() in PARTS]
        is_split = len(parts) > 1 and any(_has_categories(os.path.join(path, p)) for p in parts)
        if len(own) >= FEWEST_NAMES or is_split:
            found.append(name)
    return found


def _innermost(folder: str) -> str:
    """The folder itself or, if it only wraps another folder of folders, that one."""
    filled = _filled(folder, _subfolders(folder), 2)
    if len(filled) == 1:
        inner = os.path.join(folder, filled[0])
        if not os.path.islink(inner) and _has_categories(inner):
            return _innermost(inner)
    return folder


def _a_table(root: str) -> str:
    tables = sorted(
        name
        for name in os.listdir(root)
        if suffix_of(name) in ("csv", "tsv") and not name.startswith(".")
    )
    example = f", such as {os.path.join(root, tables[0])!r}" if tables else ""
    return f"a table of paths and labels{example}"
