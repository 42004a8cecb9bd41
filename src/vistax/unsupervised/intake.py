"""Decode every picture of a collection once, so that no later stage meets a bad one."""

import logging

from vistax.images.entry import Entry
from vistax.images.label_column import LabelColumn
from vistax.images.screening import screen
from vistax.unsupervised.listing import Row, choose_parts, list_pictures
from vistax.unsupervised.stage_settings import IntakeSettings

log = logging.getLogger(__name__)


def take_in(source: str, settings: IntakeSettings, threads: int) -> tuple[list[Row], list[Row]]:
    """The readable images (path, label, part, digest), and the others (path, reason)."""
    labels = list_pictures(source, settings["exclude"], LabelColumn.of(settings))
    rows = screen([Entry(path, "any", "") for path in labels], threads)
    used = [row for row in rows if not row["reason"]]
    skipped: list[Row] = [row for row in rows if row["reason"]]
    parts = choose_parts((row["digest"] for row in used), settings["tax_images"], settings["seed"])
    if skipped:
        log.warning(
            "Skipped %d of %d files as unreadable: see results/unsupervised/skipped.tsv.",
            len(skipped),
            len(rows),
        )
    added = ({"label": labels[row["path"]], "part": parts[row["digest"]]} for row in used)
    return [row | extra for row, extra in zip(used, added, strict=True)], skipped
