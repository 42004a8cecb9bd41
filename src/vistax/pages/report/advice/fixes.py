"""What to fix first: the steps that would improve the model, the surest gains first."""

from collections.abc import Iterator

from vistax.collection.inventory import TOO_SMALL
from vistax.evaluation.summary import listing
from vistax.pages.report.advice.labels import doubtful_labels
from vistax.pages.report.advice.left_out import UNREADABLE, skipped_by_kind
from vistax.pages.report.advice.more_images import more_images
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import MAX_ROWS, Topic, counted
from vistax.tables import read_table

GOOD_ACCURACY = 0.95  # above which other features are not worth suggesting


def fixes(run: Run) -> Iterator[Topic]:
    yield from _unmatched_corrections(run)
    yield from _unused_images(run)
    yield from _better_features(run)
    yield from doubtful_labels(run)
    yield from more_images(run)
    if unreadable := skipped_by_kind(run).get(UNREADABLE):
        names = listing([run.file_name(row["path"]) for row in unreadable], 3)
        title = f"Replace {counted(len(unreadable), 'unreadable file')}"
        yield Topic("replace", title, [f"{names}. The reasons are under “What was left out”."])


def _unmatched_corrections(run: Run) -> Iterator[Topic]:
    source = "unmatched_corrections"
    if unmatched := read_table(run.tables[source]) if source in run.tables else []:
        rows = [(r["line"], r["path"] or r["category"], r["problem"]) for r in unmatched[:MAX_ROWS]]
        title = f"Mend {counted(len(unmatched), 'row')} of your corrections"
        text, columns = (
            "These rows match no image or category, and were not applied.",
            ("line", "about", "problem"),
        )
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
            "pretrained network usually does far better. Set features=dinov2, or give vistax train "
            "--features dinov2. The network is downloaded once."
        )
        yield Topic("features", "Try a pretrained network", [text])
