"""Which folders are a collection's categories: the top ones, or the deepest."""
# ruff: noqa: PTH118, PTH206

import os
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from vistax.collection.files import contents, walk_folders, with_pictures
from vistax.collection.layouts.folder_names import names_masks, names_pictures
from vistax.collection.layouts.masks import MaskFinder

Lineage = tuple[str, ...]  # the names of the folders that lead down to a category's folder


class Layout(NamedTuple):
    """What lies under a collection's root, or under one part of its split."""

    root: str
    lineages: list[Lineage]
    strays: list[str]  # the paths of pictures that lie beside category folders
    mask_folders: list[str]  # the paths of folders of masks that lie beside category folders


def top_layout(root: str) -> Layout:
    pictures, folders = contents(root)
    masks = MaskFinder().among_folders(root, folders)
    lineages: list[tuple[str, ...]] = [(name,) for name in folders if name not in masks]
    return Layout(root, lineages, _paths(root, pictures), _paths(root, masks))


def deepest_layout(root: str) -> Layout:
    """The folders that hold pictures and no further category.

    Folders named like `images`, and folders of masks, belong to the category that holds them.
    """
    layout, finder = top_layout(root), MaskFinder()
    lineages = []
    for (top,) in layout.lineages:
        start = os.path.join(root, top)
        for path, pictures, folders in walk_folders(start, max_pictures=1):
            masks = finder.among_folders(path, folders)
            filled = with_pictures(path, (name for name in folders if name not in masks))
            if any(not _only_pictures(os.path.join(path, name), name) for name in filled):
                folders[:] = filled
                layout.strays.extend(_paths(path, contents(path)[0]) if pictures else ())
                layout.mask_folders.extend(_paths(path, masks))
            else:
                folders.clear()
                if filled or pictures != []:
                    lineages.append((top, *path[len(start) :].split(os.sep)[1:]))
    return layout._replace(lineages=lineages)


def _only_pictures(path: str, name: str) -> bool:
    if not names_pictures(name):
        return False
    inner = next(walk_folders(path, max_pictures=0), (path, None, []))[2]
    return not with_pictures(path, (name for name in inner if not names_masks(name)), 1)


def category_names(train: Iterable[Lineage], test: Iterable[Lineage] = ()) -> dict[Lineage, str]:
    """Each folder's own name or, where names recur, as much of its path as tells it apart.

    A test folder may lie at another depth: `fox` and `Carnivora/Canidae/fox` are both the category
    of the training folder `Canidae/fox`.
    """
    lineages, test = dict.fromkeys(train), list(test)
    same_as = _training_folders(lineages, test)
    lineages.update(dict.fromkeys(lineage for lineage in test if lineage not in same_as))
    endings = Counter(lineage[start:] for lineage in lineages for start in range(len(lineage)))
    names = {}
    for lineage in lineages:
        shortest_first = (lineage[start:] for start in reversed(range(len(lineage))))
        names[lineage] = "/".join(
            next((end for end in shortest_first if endings[end] == 1), lineage)
        )
    return names | {lineage: names[other] for lineage, other in same_as.items()}


def _training_folders(train: Iterable[Lineage], test: list[Lineage]) -> dict[Lineage, Lineage]:
    """For each test folder, the training folder of its category, where just one can be meant."""
    namesakes: dict[str, list[Lineage]] = {}
    for lineage in train:
        namesakes.setdefault(lineage[-1], []).append(lineage)
    tested, found = set(test), {}
    for lineage in test:
        # A training folder with a test folder in the very same place is spoken for.
        free = [own for own in namesakes.get(lineage[-1], ()) if own not in tested]
        alike = [own for own in free if differ_only_in_depth(own, lineage)]
        if len(alike) == 1 and lineage not in namesakes[lineage[-1]]:
            found[lineage] = alike[0]
    return found


def differ_only_in_depth(one: Lineage, other: Lineage) -> bool:
    """Whether leaving out some of the groups above one folder gives the other's path."""
    shorter, longer = sorted((one, other), key=len)
    steps = iter(longer[:-1])
    return one[-1] == other[-1] and all(step in steps for step in shorter[:-1])


def _paths(folder: str, names: Iterable[str]) -> list[str]:
    return [os.path.join(folder, name) for name in names]
