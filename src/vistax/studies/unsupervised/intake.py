"""Decode every picture of a collection once, so that no later stage meets a bad one."""

import logging

from vistax.collection.duplicates.grouping import Table
from vistax.collection.duplicates.twins import among_pictures, group_numbers
from vistax.collection.entry import Entry
from vistax.collection.screening import screen
from vistax.collection.survey import Selection
from vistax.studies.unsupervised.listing import choose_parts, labels_by_path
from vistax.studies.unsupervised.stage_settings import IntakeSettings

log = logging.getLogger(__name__)


def take_in(source: str, settings: IntakeSettings, threads: int) -> tuple[Table, Table]:
    """The readable images (path, label, part, digest), and the others (path, reason)."""
    labels = labels_by_path(source, Selection.of(settings, settings["exclude"]))
    rows, fingerprints = screen([Entry(*pair) for pair in labels.items()], threads)
    used = [row for row in rows if not row["reason"]]
    skipped = [row for row in rows if row["reason"]]
    # Twins share the part of the one with the lowest digest.
    twins = group_numbers(len(used), among_pictures(fingerprints, None, threads).pairs).tolist()
    pairs = zip((row["digest"] for row in used), twins, strict=True)
    lowest = {number: digest for digest, number in sorted(pairs, reverse=True)}
    parts = choose_parts(lowest.values(), settings["tax_images"], settings["seed"])
    if skipped:
        log.warning(
            "Skipped %d of %d files as unreadable: see results/unsupervised/skipped.tsv.",
            len(skipped),
            len(rows),
        )
    for row, number in zip(used, twins, strict=True):
        row |= {"label": row["category"], "part": parts[lowest[number]]}
    return used, skipped
