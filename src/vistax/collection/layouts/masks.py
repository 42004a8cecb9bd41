"""Find the segmentation masks that lie among a collection's pictures.

A name alone does not make a mask: `masks/` may be a category, and `anna_mask.jpg` a portrait.
A mask also belongs to a picture nearby, and is made of flat areas. Only a few files of each
kind are decoded to check this, so that listing stays fast. Masks that no name gives away are
found by `unnamed_masks`.
"""
# ruff: noqa: PTH118

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from vistax.collection.entry import MASK, Entry
from vistax.collection.files import contents, subfolders, walk_folders, walk_pictures, with_pictures
from vistax.collection.layouts.folder_names import (
    MASK_WORD,
    mentions_masks,
    names_masks,
    names_pictures,
)
from vistax.collection.layouts.unnamed_masks import UnnamedMasks
from vistax.errors import UserError

if TYPE_CHECKING:
    from vistax.collection.layouts.mask_content import Look

# What marks a mask's name: in "x_mask_2" and "x.seg"; in "mask_x"; in "x_mask_001" for "x_001".
MARKS = tuple(
    re.compile(pattern.format(MASK_WORD))
    for pattern in (r"[ _.-]*{}(?:[ _.-]*\d+)?$", "^{}[ _.-]*", "[ _.-]{}(?=[ _.-])")
)
# What a picture's name may have in place of that mark, as in "x_image" beside "x_mask".
PICTURE_MARK = re.compile(r"[ _.-]*(?:image|img|rgb|sat)$|^(?:image|img)[ _.-]*")
SAMPLE = 3


class MaskFinder:
    """Judges the folders of one category, and remembers how each kind of mask looked."""

    def __init__(self, stop_in_doubt: bool = True) -> None:
        self.stop_in_doubt = stop_in_doubt
        self._flat: dict[str, bool | None] = {}
        self._fits: dict[tuple[str, ...], bool] = {}
        self._unnamed = UnnamedMasks()

    def among_files(self, folder: str, pictures: Sequence[str]) -> dict[str, str]:
        """The masks among the folder's pictures, each with the name of its picture."""
        masks = self._named_among(folder, pictures)
        others = [name for name in pictures if name not in masks] if masks else pictures
        return masks | self._unnamed.among(folder, others)

    def _named_among(self, folder: str, pictures: Sequence[str]) -> dict[str, str]:
        if not mentions_masks("/".join(pictures)):
            return {}
        pairs = _owners(filter(mentions_masks, pictures), pictures, may_share_name=False)
        if not pairs:
            return {}
        paths = [os.path.join(folder, name) for name in islice(pairs, SAMPLE)]
        if self._looks_flat("", paths) is False:
            if len(pairs) >= SAMPLE and 3 * len(pairs) >= len(pictures):
                self._doubt(paths[0])
            return {}
        # A mask whose picture was deleted is still a mask.
        paired = {*pairs, *pairs.values()}
        marked = [n for n in pictures if n not in paired and MARKS[0].search(_stem(n))]
        orphans = (n for n in marked[: len(pairs)] if _are_flat([os.path.join(folder, n)]))
        return pairs | dict.fromkeys(orphans, "a missing image")

    def among_folders(self, folder: str, inner: Sequence[str]) -> list[str]:
        """Those of the folder's subfolders that hold masks of the pictures beside them."""
        suspects = [name for name in inner if names_masks(name)]
        others = [name for name in inner if name not in suspects]
        return [name for name in suspects if self._holds_masks(folder, name, others)]

    def _holds_masks(self, folder: str, name: str, others: list[str]) -> bool:
        path = os.path.join(folder, name)
        sample = list(islice(walk_pictures(path), SAMPLE))
        if not sample:
            return False
        filled = with_pictures(folder, others, 2)
        beside = filled if all(map(names_pictures, filled)) else []  # as in images/ and masks/
        nearby = chain(contents(folder)[0], _walk(folder, beside))
        paired = 2 * len(_owners(sample, nearby)) > len(sample)
        mirrors = len(set(subfolders(path)).intersection(others)) > 1
        if paired or beside or mirrors:
            flat = self._looks_flat(name, sample)
            if flat is False and paired:
                self._doubt(sample[0])
            return flat is not False
        likely = [other for other in others if names_pictures(other) or name.startswith(other)]
        if (kind := (name, *others)) not in self._fits:
            self._fits[kind] = _fit_their_pictures(sample, _walk(folder, likely or others))
        return self._fits[kind]

    def _looks_flat(self, kind: str, paths: list[str]) -> bool | None:
        if kind not in self._flat:
            self._flat[kind] = _are_flat(paths)
        return self._flat[kind]

    def _doubt(self, path: str) -> None:
        if self.stop_in_doubt:
            raise UserError(
                f"{path!r} and others like it are named as masks of the images beside them, but "
                "look like photographs. If they are masks, move them out of the collection; if "
                "they are images to learn from, list the images in a table of paths and labels."
            )


def masks_under(folder: str) -> Iterator[Entry]:
    """An entry for each file in a folder of masks."""
    return (Entry(path, reason=MASK) for path in walk_pictures(folder))


def pictures_and_masks(root: str) -> tuple[list[str], list[str]]:
    """The paths at any depth in a folder without labels: of the pictures, and of their masks.

    As with `walk_pictures`, a folder that cannot be listed stands among the pictures.
    """
    found: list[str] = []
    masks: list[str] = []
    finders: dict[str, MaskFinder] = {}  # one for each subfolder, as for a collection's categories
    for path, pictures, inner in walk_folders(root):
        if pictures is None:
            found.append(path)
            continue
        top = path.removeprefix(root).lstrip(os.sep).partition(os.sep)[0]
        finder = finders.setdefault(top, MaskFinder(stop_in_doubt=False))
        prefix, own = os.path.join(path, ""), finder.among_files(path, pictures)
        found += (prefix + name for name in pictures if name not in own)
        masks += (prefix + name for name in own)
        for name in finder.among_folders(path, inner):
            inner.remove(name)
            masks += walk_pictures(prefix + name)
    return found, masks


def masks_among(paths: Iterable[str]) -> set[str]:
    """Those of the files that are masks of others among them, in the same folder."""
    folders: dict[str, dict[str, str]] = {}
    for path in paths:
        folder, name = os.path.split(path)
        folders.setdefault(folder, {})[name] = path
    return {
        own[name]
        for folder, own in folders.items()
        for name in MaskFinder(stop_in_doubt=False).among_files(folder, sorted(own))
    }


def _walk(folder: str, names: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(walk_pictures(os.path.join(folder, name)) for name in names)


def _stem(path: str) -> str:
    name = path.rpartition(os.sep)[2].lower()
    return name.rpartition(".")[0] or name


def _owners(
    masks: Iterable[str], pictures: Iterable[str], may_share_name: bool = True
) -> dict[str, str]:
    """For each mask that is named after one of the pictures, that picture."""
    stems = {_stem(picture): picture for picture in pictures}
    known = {PICTURE_MARK.sub("", stem): picture for stem, picture in stems.items()}
    known |= {picture.rpartition(os.sep)[2].lower(): picture for picture in stems.values()} | stems
    owners = {}
    for mask in masks:
        stem = _stem(mask)
        for name in chain([stem], (mark.sub("", stem, count=1) for mark in MARKS)):
            if name in known and (may_share_name or name != stem):
                owners[mask] = known[name]
                break
    return owners


def _fit_their_pictures(masks: list[str], pictures: Iterable[str]) -> bool:
    """Whether most of the masks are flat, and named after a picture of their shape that is not.

    Numbered files pair up by chance with those of any neighbour, so the pixels must tell.
    """
    if not _are_flat(masks):
        return False
    looks = [(_look(mask), _look(owner)) for mask, owner in _owners(masks, pictures).items()]
    fitting = [m.shape == p.shape and not p.is_flat for m, p in looks if m and p]
    return 2 * sum(fitting) > len(masks)


def _are_flat(paths: Iterable[str]) -> bool | None:
    """Whether most of the pictures consist of flat areas; None if none can be read."""
    verdicts = [look.is_flat for look in map(_look, paths) if look]
    return 2 * sum(verdicts) > len(verdicts) if verdicts else None


def _look(path: str) -> "Look | None":
    from vistax.collection.layouts.mask_content import Look  # slow to import, and seldom needed

    return Look.of(path)
