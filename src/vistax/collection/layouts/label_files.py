"""Label files that data set exports leave in a folder of images, in place of category folders."""
# ruff: noqa: PTH118

import os

from vistax.collection.files import look_inside, with_pictures
from vistax.collection.layouts.locate import part_named

NAMES = ("_classes.csv", "metadata.jsonl", "metadata.csv")  # Roboflow's, and Hugging Face's


def label_files(root: str, preferred: bool) -> tuple[dict[str, str], list[str]]:
    """The label files, each with its part of the split, and the folders that none describes.

    There are none where subfolders give the categories, unless label files are `preferred`.
    """
    try:
        own, folders = _label_file(root), look_inside(root)[1]
        parts = [name for name in folders if part_named(name) and _label_file(root, name)]
        if not (own or parts):
            return {}, []
        filled = with_pictures(root, folders)
        others = [name for name in filled if not part_named(name)]
        paths = (os.path.join(root, name) for name in filled if part_named(name))
        sorted_parts = any(len(with_pictures(p, look_inside(p)[1], 2)) == 2 for p in paths)
    except OSError:
        return {}, []  # listing it as a folder of categories gives the reason
    # A folder named train beside one named car is a category.
    has_categories = sorted_parts or (bool(others) and len(filled) > 1)
    if has_categories and not preferred:
        return {}, []
    if own:
        return {own: ""}, []
    tables = {_label_file(root, name): part_named(name) for name in parts}
    return tables, [os.path.join(root, name) for name in filled if name not in parts]


def _label_file(*folder: str) -> str:
    return next(filter(os.path.isfile, (os.path.join(*folder, name) for name in NAMES)), "")
