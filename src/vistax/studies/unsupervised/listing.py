"""The pictures of a folder or a table, labelled or not, and their split for training."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from vistax.collection.entry import PARTS, UNUSED
from vistax.collection.intake import is_table, list_pictures
from vistax.collection.layouts.label_column import USUAL_COLUMN
from vistax.collection.survey import Selection, check_names
from vistax.errors import UserError
from vistax.seeds import stable_hash

MIN_IMAGES = 5
MAX_IMAGES = 500_000
MAX_TEST_IMAGES = 200

Row = Mapping[str, str]


def labels_by_path(source: str, selection: Selection) -> dict[str, str]:
    """Each picture's label. It is empty where the collection gives the picture none."""
    is_folder = Path(source).is_dir()
    try:
        entries = selection.entries(source, lambda category: True)
    except UserError:
        if selection.column != USUAL_COLUMN or not (is_folder or is_table(source)):
            raise
        entries = []  # what makes no labelled collection may still hold pictures
    paths = list_pictures([source]).paths if is_folder or not entries else []
    labels = {path: _top_folder(path.removeprefix(source)) * is_folder for path in paths}
    for entry in entries:
        # The labelled rules take a lone train/ for a category. Here its subfolders are the labels.
        name = entry.category
        is_part = name.casefold() in PARTS and Path(entry.path).is_relative_to(Path(source, name))
        if not is_folder or (name and not is_part):
            labels[entry.path] = name
    check_names(source, Selection(selection.exclude), set(labels.values()))
    unlabelled = {entry.path for entry in entries if entry.is_unlabelled}
    left_out = {entry.path for entry in entries if entry.reason not in ("", UNUSED)} - unlabelled
    wanted = (path for path in sorted(labels) if labels[path] not in selection.exclude)
    kept = {p: "" if p in unlabelled else labels[p] for p in wanted if p not in left_out}
    require_enough(len(kept), f"{source!r} gives")
    if len(kept) > MAX_IMAGES:
        raise UserError(
            f"{source!r} gives {len(kept):,} images, and the limit is {MAX_IMAGES:,}: learn from "
            "a part of them, and fold in the others with `vistax place`."
        )
    return kept


def _top_folder(relative: str) -> str:
    """The first folder of a path, or the second where the first is a part of a split."""
    *folders, _ = relative.lstrip(os.sep).split(os.sep, 2)
    if len(folders) == 2 and folders[0].casefold() in PARTS:
        return folders[1]
    return folders[0] if folders else ""


def require_enough(count: int, where: str) -> None:
    if count < MIN_IMAGES:
        raise UserError(
            f"{where} {count} image{'s' * (count != 1)}, and a taxonomy without labels needs at "
            f"least {MIN_IMAGES}: add more, or check the path."
        )


def choose_parts(digests: Iterable[str], max_training: int, seed: int) -> dict[str, str]:
    """Assign each file's digest to `test`, `train` or `other`. Names and labels do not count."""
    order = sorted(set(digests), key=lambda digest: stable_hash(seed, "parts", digest))
    require_enough(len(order), "Without unreadable files and copies, the collection has")
    tests = min(MAX_TEST_IMAGES, -(-len(order) // 10))
    return {
        digest: "test" if rank < tests else "train" if rank < tests + max_training else "other"
        for rank, digest in enumerate(order)
    }


def files_of(rows: Iterable[Row], part: str) -> dict[str, str]:
    """A path for each digest in this part of the image list, in the order of the digests."""
    return dict(sorted((row["digest"], row["path"]) for row in rows if row["part"] == part))


def require_labels(count: int) -> None:
    if count < 2:
        raise UserError(
            "unsupervised/agreement.tsv needs two labels or more: sort the images into "
            "subfolders, or set images to a table of paths and labels."
        )
