"""Everything in the collection that the model did not learn from, or was not tested on."""

from collections import defaultdict
from collections.abc import Iterator

from vistax.collection.entry import MASK, UNLABELLED
from vistax.collection.inventory import (
    CONFLICT,
    COPY,
    CORRECTED,
    OF_TRAINING_IMAGE,
    OUTSIDE,
    TOO_SMALL,
)
from vistax.evaluation.scorecard import Row
from vistax.evaluation.summary import listing
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import MAX_NAMES, MAX_ROWS, Topic

UNREADABLE = ""  # such files have many reasons, and are told by having none of the others
# By how a skipped file's reason begins: the topic's key, title and text.
SKIPPED = {
    UNREADABLE: ("unreadable", "Unreadable files", "Replace them, or save them again."),
    COPY: ("copies", "Exact copies", "One of each was used, so nothing is lost."),
    CONFLICT: ("conflicts", "Exact copies in another category", "One of each was used."),
    CORRECTED: ("corrected", "Images that your corrections leave out", "The files are untouched."),
    MASK: ("masks", "Masks", "These are segmentation masks of other images, not pictures."),
    UNLABELLED: ("unlabelled", "Images without a label", "To learn from one, give it a label."),
    OUTSIDE: ("outside", "Files in no category", "To use one, give it a category."),
}


def left_out(run: Run) -> Iterator[Topic]:
    yield from _whole_categories(run)
    for kind, rows in skipped_by_kind(run).items():
        key, title, text = SKIPPED[kind]
        cells = [(run.file_name(row["path"]), run.reason(row["reason"])) for row in rows[:MAX_ROWS]]
        title = f"{title}: {len(rows):,}"
        yield Topic(key, title, [text], ("file", "reason"), cells, len(rows), source="skipped")
    yield from _untested(run)
    yield from _leaks(run)


def skipped_by_kind(run: Run) -> dict[str, list[Row]]:
    """In the order of SKIPPED. Files of categories that are too small are told by category."""
    starts, found = [TOO_SMALL, *filter(None, SKIPPED)], defaultdict[str, list[Row]](list)
    for row in run.skipped:
        found[next(filter(row["reason"].startswith, starts), UNREADABLE)].append(row)
    return {kind: found[kind] for kind in SKIPPED if kind in found}


def _whole_categories(run: Run) -> Iterator[Topic]:
    if run.lost:
        rows = []
        for name, reasons in list(run.lost.items())[:MAX_ROWS]:
            reason = next((each for each in reasons if each.startswith(TOO_SMALL)), reasons[0])
            rows.append((name, f"{len(reasons):,}", run.reason(reason)))
        title = f"Whole categories that were dropped: {len(run.lost):,}"
        text = ["The model does not know these categories, and can never answer with them."]
        columns = "category", "files", "reason"
        yield Topic("dropped", title, text, columns, rows, len(run.lost), source="skipped")
    if names := run.settings["exclude"]:
        text = [f"The setting exclude leaves out {listing(names, MAX_NAMES)}."]
        yield Topic("excluded", f"Categories that you excluded: {len(names):,}", text)
    if names := run.settings["clutter_found"]:
        text = [
            f"Any images labelled {' or '.join(names)} were taken as background, and not learned "
            "as a category. The setting clutter names that label."
        ]
        yield Topic("clutter", "Clutter that was set aside", text)


def _untested(run: Run) -> Iterator[Topic]:
    if names := run.untested:
        why = (
            "your test set has no usable image of them"
            if run.has_own_split
            else "a test needs two images that are not copies, and not of one specimen"
        )
        why += ", nor confirmed with vistax label" * bool(run.confirmed and not run.has_own_split)
        text = [
            f"The model knows these categories, but the accuracy says nothing of them, as {why}: "
            f"{listing(names, MAX_NAMES)}."
        ]
        title = "with no test image" if run.has_own_split else "that could not be tested"
        yield Topic("untested", f"Categories {title}: {len(names):,}", text)


def _leaks(run: Run) -> Iterator[Topic]:
    rows = [
        (run.file_name(row["path"]), run.reason(row["reason"]))
        for row in run.skipped
        if row["reason"].endswith(OF_TRAINING_IMAGE)
    ]
    for test, training in run.leaks:
        are_twins = test["twin_of"] and test["twin_of"] == training["twin_of"]
        relation = "a near-copy of" if are_twins else "in one group with"
        rows.append((run.file_name(test["path"]), f"{relation} {run.file_name(training['path'])}"))
    if rows:
        text = (
            "These images of your test set would flatter the model, which has learned from a copy "
            "or from the same group. The accuracy leaves them out. Move them to the training set, "
            "or delete them."
        )
        title, columns = f"Test images that leak: {len(rows):,}", ("test image", "reason")
        yield Topic("leaks", title, [text], columns, rows[:MAX_ROWS], len(rows))
