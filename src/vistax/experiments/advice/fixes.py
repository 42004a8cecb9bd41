"""What to fix first: the steps that would improve the model, the surest gains first."""

from collections.abc import Iterator

from vistax.experiments.advice.left_out import UNREADABLE, skipped_by_kind
from vistax.experiments.advice.run import Run
from vistax.experiments.advice.topic import MAX_PICTURES, MAX_ROWS, Picture, Topic, counted
from vistax.experiments.advice.weak_categories import enough_images, short_of_images
from vistax.images.inventory import CONFLICT, TOO_SMALL
from vistax.search.summary import listing

SURE = 0.5  # the lowest probability at which the model's mistake casts doubt on a label


def fixes(run: Run) -> Iterator[Topic]:
    yield from _unused_images(run)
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


def _sure_mistakes(run: Run) -> Iterator[Topic]:
    if not (sure := [mistake for mistake in run.scores.mistakes if mistake.probability >= SURE]):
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
    rows, pictures = [], []
    for members in twins[:MAX_ROWS]:
        one, other, *_ = {row["category"]: row for row in members}.values()
        problem = f"{CONFLICT}, {one['category']} and {other['category']}: a near-copy of "
        rows.append((run.file_name(one["path"]), problem + run.file_name(other["path"])))
        pictures += [Picture(row["path"], row["category"]) for row in (one, other)]
    rows += [(run.file_name(r["path"]), run.reason(r["reason"])) for r in identical[:MAX_ROWS]]
    title = f"Choose one category for {counted(total, 'picture')} filed under two"
    text = "A picture teaches the model nothing while its copy has another label. Remove one."
    columns = "file", "problem"
    yield Topic(
        "two-labels", title, [text], columns, rows[:MAX_ROWS], total, pictures[:MAX_PICTURES]
    )
