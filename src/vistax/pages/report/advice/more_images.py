"""Which categories to collect more images of, from the forecasts in more_images.tsv."""

from collections.abc import Iterator, Sequence

from vistax.evaluation.scorecard import Row
from vistax.evaluation.summary import listing
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import MAX_ROWS, Topic, counted

EFFORT = 0.1  # categories are advised until their new images make this share of the collection
LEAST_GAIN = 0.005  # in the average category's accuracy, for which adding images is advised


def advised(forecasts: Sequence[Row]) -> list[Row]:
    """The categories that gain most for each new image; none if they would gain next to nothing."""
    room, rows = EFFORT * _total(forecasts, "images"), []
    for row in forecasts:
        if room > 0:
            rows.append(row)
            room -= int(row["add"])
    return rows if _total(rows, "gain") >= LEAST_GAIN else []


def more_images(run: Run) -> Iterator[Topic]:
    """With a fixed `ntrain` there is nothing to say, since further images would go unused."""
    if rows := advised(run.forecasts):
        images = counted(round(_total(rows, "add")), "image")
        categories = counted(len(rows), "category", "categories")
        text = [
            f"That would raise the average category's accuracy by about {_points(rows)}. These "
            "gain most for each new image. Varied pictures help, and copies do not."
        ]
        if len(rows) < len(run.forecasts):
            text[0] += (
                f" Enlarging every category like this takes {_total(run.forecasts, 'add'):,.0f} "
                f"images, and gains about {_points(run.forecasts)}."
            )
        text[0] += (
            " These are rough forecasts, from what the model loses with fewer images: the real "
            "gain may be under half of them."
        )
        cells = [
            (name, f"{int(row['images']):,}", run.scores.tally(name), f"{int(row['add']):,}")
            for row in rows[:MAX_ROWS]
            for name in [row["category"]]
        ]
        columns, title = ("category", "images", "right", "add"), f"Add {images} to {categories}"
        yield Topic("add-images", title, text, columns, cells, len(rows), source="more_images")
    elif run.settings["largest_ntrain"] == "all" and not run.has_own_split and run.untested:
        title = f"Add images to {counted(len(run.untested), 'category', 'categories')}"
        yield Topic("add-images", title, [f"These could not be tested: {listing(run.untested)}."])


def _total(rows: Sequence[Row], column: str) -> float:
    return sum(float(row[column]) for row in rows)


def _points(rows: Sequence[Row]) -> str:
    return counted(max(1, round(100 * _total(rows, "gain"))), "percentage point")
