"""The clutter category, which the main job leaves out: its files, and their split."""

from collections.abc import Iterable, Sequence

import numpy as np

from vistax.collection.dataset.splits import Split
from vistax.collection.duplicates.grouping import Table, usable_images
from vistax.collection.duplicates.twins import among_pictures
from vistax.collection.entry import Entry
from vistax.collection.inventory import COPY, Row, settle
from vistax.collection.survey import ReadingSettings, Selection
from vistax.errors import UserError
from vistax.features.options import VectorSource
from vistax.features.own_vectors.vector_labels import entries, open_labelled

MIN_IMAGES = 4  # two to train on, so that one can be held out, and two to test


class ClutterSettings(ReadingSettings):
    source: str | None  # the images; None where the rows of `vector_file` stand in for them
    vector_file: VectorSource


def list_clutter(settings: ClutterSettings) -> list[Entry]:
    """The clutter of a `source` of images, or of a `vector_file` that stands in for one."""
    if settings["source"] is not None:
        selection = Selection.of(settings)
        return selection.entries(settings["source"], lambda category: not selection.keeps(category))
    place = settings["vector_file"]
    file = open_labelled(place["path"], place["labels"], place["group_column"])
    rows = entries(file, len(file.columns["labels"]))
    return [row for row in rows if not Selection((), settings["clutter"]).keeps(row.category)]


def require_clutter(roles: Sequence[str]) -> None:
    """Refuse clutter that cannot be split. `roles` has each image's part in a given split."""
    if not roles:
        raise UserError(
            "The interest detector needs a category of background images, and there is none: "
            "set clutter to its name, as in --config clutter=background."
        )
    if len(roles) < MIN_IMAGES:
        raise UserError(
            f"The interest detector needs {MIN_IMAGES} usable clutter images, and there are "
            f"{len(roles)}: add some, or set clutter to another category."
        )
    if "test" in roles and roles.count("train") < 2:
        raise UserError(
            "The given split has fewer than two clutter images to train on: add some to its "
            "training part, or set clutter to another category."
        )


def usable_clutter(
    screened: Sequence[Row], fingerprints: np.ndarray, objects: Iterable[Row]
) -> tuple[Table, Table]:
    """As `usable_images`, but a file that is also among the objects is no clutter."""
    known = {row["digest"]: row["path"] for row in objects if row["digest"]}
    is_new = [row["digest"] not in known for row in screened if not row["reason"]]
    rows = [
        {**row, "reason": f"{COPY} {known[row['digest']]}"} if row["digest"] in known else row
        for row in screened
    ]
    if len(fingerprints):
        used, skipped = usable_images(rows, among_pictures(fingerprints[is_new]))
    else:  # rows of the user's vectors
        used, skipped = settle(rows)
    require_clutter([row["role"] for row in used])
    return used, skipped


def split_clutter(
    rows: Sequence[Row], max_training: int, seed: int, split: int | str
) -> tuple[list[int], list[int]]:
    """The numbers of the training rows, in random order, and of the test rows.

    Half are for training, unless the collection comes with its own test clutter.
    """
    given = any(row["role"] == "test" for row in rows)
    pool = [
        {**row, "category": "", "role": row["role"] * given, "row": str(number)}
        for number, row in enumerate(rows)
    ]
    available = sum(row["role"] == "train" for row in pool) if given else len(pool) // 2
    division = Split(min(max_training, available), seed, split)
    train, test = division.training(pool, division.largest_ntrain), division.test(pool, None)
    return [int(row["row"]) for row in train], [int(row["row"]) for row in test]
