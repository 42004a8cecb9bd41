"""Fold new images into a taxonomy that was learned without labels."""

import argparse
import os
import sys
from typing import Any

from vistax.cli.options import require_positive
from vistax.errors import UserError

COLUMNS = ("path", "node", "probability", "similarity")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="results/unsupervised/model.npz")
    add("images", nargs="+", metavar="IMAGE_OR_FOLDER", help="folders are searched at any depth")
    add("-j", "--threads", type=int, default=1, metavar="N", help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    from threadpoolctl import threadpool_limits

    from vistax.cli.pictures import pictures_in, readable
    from vistax.collection.decoding.decode import UnreadableImage
    from vistax.progress import mapped
    from vistax.studies.unsupervised.model import read_model
    from vistax.tables import format_row

    require_positive(args, "threads")
    model, paths = read_model(args.model), pictures_in(args.images)

    def place(path: str) -> dict[str, Any] | UnreadableImage:
        try:
            return {"path": path, **model.place(model.words(path))}
        except UnreadableImage as error:
            return error

    placed = 0
    with threadpool_limits(1):  # as in the workflow, whose answers these must equal
        for row in readable(mapped(place, paths, args.threads, "images")):
            header = "" if placed else format_row(COLUMNS)
            # As bytes, since a file's name need not be valid text.
            sys.stdout.buffer.write(os.fsencode(header + format_row(row[key] for key in COLUMNS)))
            placed += 1
    if not placed:
        raise UserError("Found no image that can be read: check the paths.")
    return 0
