"""What to fix first: the steps that would improve the model, the surest gains first."""

from collections.abc import Iterator

from vistax.experiments.advice.left_out import UNREADABLE, skipped_by_kind
from vistax.experiments.advice.run import Run
from vistax.experiments.advice.topic import MAX_PICTURES, MAX_ROWS, Picture, Topic, counted
from vistax.experiments.advice.weak_categories import enough_images, short_of_images
from vistax.images.inventory import CONFLICT, COPY, TOO_SMALL
from vistax.search.summary import listing
from vistax.tables import read_table

GOOD_ACCURACY = 0.95  # above which other features are not worth suggesting
SURE = 0.5  # the lowest probability at which the model's mistake casts doubt on a label


def fixes(run: Run) -> Iterator[Topic]:
    yield from _unmatched_corrections(run)
    yield from _unused_images(run)
    yield from _better_features(run)
    yield from _sure_mistakes(run)
    yield from _copies_under_two_labels(run)
    if short := short_of_images(run):
        title = f"Add images to {counted(len(short), 'category', 'categories')}"
        text = (
            f"Start with {listing(short)}: bring each up to {enough_images(run):,} images. The "
            "evidence is under “Weak categories”."
        )
        yield Topic("add-images", title, [text])
    if unreadable := skipped_by_kind(run).get(UNREADABLE):
        names = listing([run.file_name(row["path"]) for row in unreadable], 3)
        title = f"Replace {counted(len(unreadable), 'unreadable file')}"
        yield Topic("replace", title, [f"{names}. The reasons are under “What was left out”."])


def _unmatched_corrections(run: Run) -> Iterator[Topic]:
    source = "unmatched_corrections"
    if unmatched := read_table(run.tables[source]) if source in run.tables else []:
        rows = [(r["line"], r["path"] or r["category"], r["problem"]) for r in unmatched[:MAX_ROWS]]
        title = f"Mend {counted(len(unmatched), 'row')} of your corrections"
        text, columns = "What matches nothing was not applied.", ("line", "about", "problem")
        yield Topic("unmatched", title, [text], columns, rows, len(unmatched), source=source)


def _unused_images(run: Run) -> Iterator[Topic]:
    learned, available = int(run.measured["training_images"]), run.available.total()
    if (ntrain := run.settings["largest_ntrain"]) == "all" or run.settings["is_demo"]:
        return
    small = [
        name for name, reasons in run.lost.items() if any(r.startswith(TOO_SMALL) for r in reasons)
    ]
    text = f"With ntrain={ntrain} the model learned from {learned:,} of {available:,} images."
    if small:
        dropped = counted(len(small), "whole category was", "whole categories were")
        text += f" {dropped} dropped as too small: {listing(small)}."
    if small or learned < available:
        text += " A fixed number suits a benchmark. For the best model, set ntrain=all."
        yield Topic("use-all", "Learn from every image", [text])


def _better_features(run: Run) -> Iterator[Topic]:
    is_poor = float(run.measured["accuracy"] or 1) < GOOD_ACCURACY
    if is_poor and run.settings["has_simple_features"] and not run.settings["is_demo"]:
        text = (
            "This model describes an image by simple patterns or colours. On photographs, a "
            "pretrained network usually does far better: set features=dinov2, which downloads one."
        )
        yield Topic("features", "Try a pretrained network", [text])


def _sure_mistakes(run: Run) -> Iterator[Topic]:
    sure = [m for m in run.scores.mistakes if m.probability >= SURE and m.predicted in run.sizes]
    if not sure:
        return
    text = (
        "The model gives another category at least an even chance for these. Each is either a "
        "wrong label or a hard image."
    )
    rows = [
        (run.file_name(path), category, predicted, f"{probability:.0%}")
        for path, category, predicted, probability in sure[:MAX_ROWS]
    ]
    pictures = [
        Picture(mistake.path, f"{mistake.category}, or {mistake.predicted}?")
        for mistake in sure[:MAX_PICTURES]
    ]
    title = f"Check the labels of {counted(len(sure), 'image')}"
    columns = "file", "label", "taken for", "probability"
    yield Topic("labels", title, [text], columns, rows, len(sure), pictures, "model_predictions")


def _copies_under_two_labels(run: Run) -> Iterator[Topic]:
    identical, twins = skipped_by_kind(run).get(CONFLICT, []), run.twins_under_two_labels
    if not (total := len(identical) + len(twins)):
        return
    found = []  # a path, its two labels, and its copy
    for row in identical[:MAX_ROWS]:
        labels, _, copy = run.reason(row["reason"]).rpartition(f": {COPY} ")
        found.append((row["path"], labels.removeprefix(f"{CONFLICT}, "), copy))
    for members in twins[: MAX_ROWS - len(found)]:
        one, other, *_ = {row["category"]: row for row in members}.values()
        labels = f"{one['category']} and {other['category']}"
        found.append((one["path"], labels, run.file_name(other["path"])))
    yield Topic(
        "two-labels",
        f"Choose one label for {counted(total, 'picture')} with two",
        [
            "Each of these has a copy in another category: remove the one that is wrong. Of "
            "identical files only one was kept, and its label may be the wrong one."
        ],
        ("file", "labels", "its copy"),
        [(run.file_name(path), labels, copy) for path, labels, copy in found],
        total,
        [Picture(path, labels) for path, labels, _ in found[:MAX_PICTURES]],
    )
