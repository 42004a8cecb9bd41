"""Tell pictures from junk, and find the pictures under a folder.

Paths are plain strings here: pathlib is several times slower, and rewrites what a user typed.
"""
# ruff: noqa: PTH110, PTH114, PTH115, PTH118, PTH119, PTH120, PTH123, PTH208

import hashlib
import math
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from vistax.collection.suffixes import OTHER_SUFFIXES, PICTURE_SUFFIXES, suffix_of
from vistax.errors import UserError

JUNK_FOLDERS = frozenset(
    name.casefold()
    for name in (
        *("__MACOSX", "__pycache__", "@eaDir", "@Recycle", "@Recently-Snapshot", "@__thumb"),
        *("#recycle", "#snapshot", "$RECYCLE.BIN", "RECYCLER", "System Volume Information"),
        *("lost+found", "Network Trash Folder", "Temporary Items", "PaxHeader", "_vti_cnf"),
    )
)
BACKUP_NAME = re.compile(r"~\$.*|#.*#|.*~|.*\.\w+_original", re.DOTALL)
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PICTURE_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|RIFF....WEBP"
    rb"|....ftyp(hei[cx]|mif1|avif)|\0\0\0\x0cjP  |P[1-6]\s+[#\d]",
    re.DOTALL,
)


def first_bytes(path: str, count: int) -> bytes:
    """Empty if the file cannot be read, or is a pipe or a device, which would keep us waiting."""
    try:
        if os.path.isfile(path):  # noqa: PTH113
            with open(path, "rb", buffering=0) as file:
                return file.read(count)
    except OSError:
        pass
    return b""


def starts_like_picture(path: str) -> bool:
    """Whether the first bytes are a picture's. Scraped files often lack a proper extension."""
    return PICTURE_START.match(first_bytes(path, 16)) is not None


def content_digest(path: str) -> str:
    """The 32 hexadecimal digits by which a file is known, whatever its name."""
    digest = hashlib.sha256()
    # hashlib.file_digest would clear a large buffer for every small file.
    with open(path, "rb", buffering=0) as file:
        while block := file.read(2**16):
            digest.update(block)
    return digest.hexdigest()[:32]


def look_inside(folder: str, max_pictures: float = math.inf) -> tuple[list[str], list[str]]:
    """The sorted names of the folder's pictures and of its subfolders, junk left out.

    A broken link counts as a picture if it is named like one, and otherwise as a folder. With
    `max_pictures`, files are passed over once that many are found, which is much quicker.
    """
    pictures: list[str] = []
    folders: list[str] = []
    with os.scandir(folder) as children:
        for child in children:
            name = child.name
            if len(pictures) >= max_pictures and child.is_file(follow_symlinks=False):
                continue
            if name.startswith("."):
                continue
            suffix = suffix_of(name)
            try:
                is_file, is_folder = child.is_file(), child.is_dir()
            except OSError:  # a link to itself, or into a folder that is closed to us
                is_file = is_folder = False
            if is_folder:
                if name.casefold() not in JUNK_FOLDERS:
                    folders.append(name)
            elif suffix in PICTURE_SUFFIXES:
                if not name.startswith("~$"):
                    pictures.append(name)
            elif suffix in OTHER_SUFFIXES or BACKUP_NAME.fullmatch(name):
                continue
            elif is_file:
                if starts_like_picture(child.path):
                    pictures.append(name)
            elif child.is_symlink() and not os.path.exists(child.path):
                folders.append(name)
    return sorted(pictures), sorted(folders)


def walk_folders(
    folder: str, max_pictures: float = math.inf
) -> Iterator[tuple[str, list[str] | None, list[str]]]:
    """Each folder's path, pictures and subfolders, from the top down.

    The pictures are None where the folder cannot be listed. As with `os.walk`, the caller may
    remove subfolders from the list, and they are then not visited. Links are followed, except
    to a folder that was seen already or that holds this one.
    """
    above = os.path.join(os.path.realpath(os.path.dirname(folder)), "")
    seen: set[str] = set()
    waiting = [(folder, above)]
    while waiting:
        path, parent = waiting.pop()
        if os.path.islink(path):
            real = os.path.join(os.path.realpath(path), "")
            if above.startswith(real) or parent.startswith(real):
                continue
        else:
            real = os.path.join(parent, os.path.basename(path), "")
        if real in seen:
            continue
        seen.add(real)
        try:
            pictures, folders = look_inside(path, max_pictures)
        except OSError:
            yield path, None, []
            continue
        yield path, pictures, folders
        waiting.extend((os.path.join(path, name), real) for name in reversed(folders))


def walk_pictures(folder: str) -> Iterator[str]:
    """The paths of the pictures at any depth, and of the subfolders that cannot be listed."""
    for path, pictures, _ in walk_folders(folder):
        if pictures is None:
            yield path
        else:
            prefix = os.path.join(path, "")
            yield from (prefix + name for name in pictures)


def holds_pictures(folder: str) -> bool:
    """Whether a picture lies at any depth. A folder that cannot be listed may well hold one."""
    return any(pictures != [] for _, pictures, _ in walk_folders(folder, max_pictures=1))


def contents(folder: str) -> tuple[list[str], list[str]]:
    """As `look_inside`, for a folder without which the run cannot go on."""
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


def subfolders(folder: str) -> list[str]:
    """The names of the subfolders; none if the folder cannot be listed."""
    try:
        return look_inside(folder, max_pictures=0)[1]
    except OSError:
        return []


def with_pictures(root: str, folders: Iterable[str], limit: int | None = None) -> list[str]:
    """Those of the root's folders that hold pictures, or only the first `limit` of them."""
    return list(islice((f for f in folders if holds_pictures(os.path.join(root, f))), limit))


def has_categories(folder: str) -> bool:
    """Whether any subfolder holds pictures."""
    return bool(with_pictures(folder, subfolders(folder), 1))


def innermost(folder: str) -> str:
    """The folder itself or, if it only wraps another folder of folders, that one."""
    filled = with_pictures(folder, subfolders(folder), 2)
    if len(filled) == 1:
        inner = os.path.join(folder, filled[0])
        if not os.path.islink(inner) and has_categories(inner):
            return innermost(inner)
    return folder


def table_advice(root: str) -> str:
    """Words that suggest a label table, with one from this folder as the example."""
    tables = sorted(
        name
        for name in os.listdir(root)
        if suffix_of(name) in ("csv", "tsv", "jsonl", "xlsx") and not name.startswith(".")
    )
    example = f", such as {os.path.join(root, tables[0])!r}" if tables else ""
    return f"a table of paths and labels{example}"
