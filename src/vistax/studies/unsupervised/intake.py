"""Decode every picture of a collection once, so that no later stage meets a bad one."""

import logging

from vistax.collection.duplicates.twins import among_pictures, group_numbers
from vistax.collection.entry import Entry
from vistax.collection.screening import screen
from vistax.collection.survey import Selection
from vistax.studies.unsupervised.listing import Row, choose_parts, list_pictures
from vistax.studies.unsupervised.stage_settings import IntakeSettings

log = logging.getLogger(__name__)


def take_in(source: str, settings: IntakeSettings, threads: int) -> tuple[list[Row], list[Row]]:
    """The readable images (path, label, part, digest), and the others (path, reason)."""
    labels = list_pictures(source, Selection.of(settings, settings["exclude"]))
    rows, fingerprints = screen([Entry(path, "any", "") for path in labels], threads)
    used = [row for row in rows if not row["reason"]]
    skipped: list[Row] = [row for row in rows if row["reason"]]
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
    added = (
        {"label": labels[row["path"]], "part": parts[lowest[number]]}
        for row, number in zip(used, twins, strict=True)
    )
    return [row | extra for row, extra in zip(used, added, strict=True)], skipped
