"""Estimate how many images of each category some samples hold.

  vistax count results/model.vistax station1 station2     each folder is a sample
  vistax count results/model.vistax week1 --subfolders    each subfolder is one

count is the best estimate, and the true number lies from low to high nine times in ten. The row
unfamiliar has the images that seem to be of a kind that the model lacks.
"""

import argparse
import logging
import shlex
from pathlib import Path

from vistax.cli.options import add_speed_arguments, require_positive
from vistax.cli.output import print_rows

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="results/model.vistax")
    add("samples", nargs="+", metavar="SAMPLE", help="a folder, a table, or a file of vectors")
    add("--groups", action="store_true", help="add a row for each group of the taxonomy")
    add("--subfolders", action="store_true", help="count each subfolder, or a table's samples")
    add("--corrections", metavar="TABLE", help="count checked images as they were labelled")
    add("--json", action="store_true", help="print a JSON list instead of TSV")
    add_speed_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from vistax.evaluation.counting import count
    from vistax.evaluation.counts import TABLE_COLUMNS

    require_positive(args, "threads")
    options = ("groups", "subfolders", "corrections", "keep", "threads")
    rows = count(args.model, args.samples, **{name: getattr(args, name) for name in options})
    columns = rows[0] if args.json else [*TABLE_COLUMNS, *["kind"] * args.groups]
    print_rows(({key: row[key] for key in columns} for row in rows), args.json)
    images = round(sum(row["count"] for row in rows if row["kind"] != "group"))
    samples = len({row["sample"] for row in rows})
    log.info(
        "counted %s in %s, with model %s.",
        *(f"{n:,} {what}{'s' * (n != 1)}" for n, what in ((images, "image"), (samples, "sample"))),
        rows[0]["model"],
    )
    if not args.corrections:
        _warn_of_unused_labels(Path(args.model))
    return 0


def _warn_of_unused_labels(model: Path) -> None:
    from vistax.collection.correcting.decisions import has_labels
    from vistax.workflow.handover import CORRECTIONS, MODEL

    folder = model.resolve().parent
    if folder.name == MODEL.parent.name and has_labels(table := folder.parent / CORRECTIONS):
        log.warning(
            "to count checked images as you labelled them, add --corrections %s",
            shlex.quote(str(table)),
        )
