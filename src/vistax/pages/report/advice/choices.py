"""What the collection chose for its model, what that gained, and how to decide it by hand."""

from collections.abc import Iterator

from vistax.evaluation.scorecard import Row
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import counted

# By the kind of choice: how its sentence begins, and the settings that pin it.
KINDS = {
    "framing": ("It looks at", "framing=crop or framing=pad"),
    "views": ("It looks at", "orientations and picture_side"),
    "classifier": ("It compares an image with", "classifier=cosine or layers=false"),
    "scaling": ("It scales", "normalise=rows, whole or columns"),
}


def choices(run: Run) -> Iterator[tuple[str, str]]:
    """For each kind of choice, a sentence or two and the settings that pin it."""
    said = set()
    for kind, (start, settings) in KINDS.items():
        if rows := [row for row in run.choices if row["choice"] == kind]:
            text = f"{start} {rows[0]['chosen']}."
            if text in said:  # the views are those of the framing alone
                text = "It takes no second view."
            said.add(text)
            if rows[0]["instead_of"]:
                images = counted(int(rows[0]["images"]), "image")
                text += f" On {images}, that did {', and '.join(map(_gain, rows))}."
            yield text, settings


def _gain(row: Row) -> str:
    chosen, other = (float(row[key]) for key in ("accuracy", "accuracy_instead"))
    points = round(100 * (chosen - other))
    gap = f"{counted(abs(points), 'point')} {'better' if points > 0 else 'worse'} than"
    return f"{gap if points else 'as well as'} “{row['instead_of']}”"
