"""The result of `evaluate`, for a person: sentences first, and then the tables."""

import re
from collections.abc import Iterator, Sequence

from vistax.evaluation.chance import LEVEL
from vistax.evaluation.scores import Figures

SHOWN = 10  # confusions, and categories that have changed
LEFT_OUT = {
    "training_part": "outside the test part",
    "copies": "identical to another",
    "unreadable": "unreadable",
    "unlabelled": "without a label",
    "excluded": "excluded",
}
PROMISES = {
    "held": "held",
    "unclear": "was missed, but by no more than chance",
    "broken": "did not hold",
}
CANNOT_TELL = "does not record its training images, so any that are among these flatter it"


def as_text(found: Figures) -> str:
    parts = [_summary(found), _comparison(found["against"]), _categories(found)]
    parts += [_confusions(found["confusions"]), _lacking(found)]
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"


def _summary(found: Figures) -> Iterator[str]:
    def share(key: str) -> str:
        low, high = found[f"{key}_interval"]
        return f"{found[key]:.1%} ({low:.1%} to {high:.1%})"

    yield (
        f"Model {found['model']}, on {_images(found['images'])} of {len(found['categories']):,} of "
        f"its {found['model_categories']:,} categories. In brackets are {LEVEL:.0%} intervals."
    )
    yield f"The best guess is right for {share('accuracy')} of the images."
    yield f"For the average category, it is right for {share('balanced_accuracy')}."
    if found["promise"] is None:
        yield "The model has no probabilities, and makes no promise."
    else:
        yield (
            f"The cautious answer is one category for {found['one_category']:.1%} of the images, "
            f"unknown for {found['unknown']:.1%}, and a group for the rest."
        )
        yield (
            f"It is not wrong for {share('not_wrong')}: the promise of "
            f"{100 * found['confidence']:g}% {PROMISES[found['promise']]}."
        )
    if found["mean_probability"] is not None:
        yield f"By its probabilities, it expected {found['mean_probability']:.1%} right guesses."
    if found["trained_on"] is None:
        yield f"This model {CANNOT_TELL}."
    elif found["trained_on"]:
        yield f"Set aside: {_images(found['trained_on'])} that the model was trained on."
    if found["lacking_images"]:
        yield f"Counted apart: {_images(found['lacking_images'])} of categories that it lacks."
    if others := [f"{n:,} {LEFT_OUT[key]}" for key, n in found["left_out"].items() if n]:
        yield f"Left out: {', '.join(others)}."


def _comparison(other: Figures | None) -> Iterator[str]:
    if other is None:
        return
    yield (
        f"Against model {other['model']}, on {_images(other['images'])} of the categories that "
        f"both know: {other['accuracy']:.1%} right, beside its {other['other_accuracy']:.1%}."
    )
    verdict = f"The first model is {other['verdict']}, by more than chance"
    if other["verdict"] == "within chance":
        verdict = "That is within chance"
    changed = f"{other['fixed']:,} fixed and {other['broken']:,} broken"
    yield f"{changed}. {verdict} (p = {other['p_value']:.2g})."
    if other["trained_on"] is None:
        yield f"The other model {CANNOT_TELL}."
    elif other["trained_on"]:
        yield f"Set aside here: {_images(other['trained_on'])} that the other model was trained on."
    changes = sorted(other["changes"], key=lambda row: -abs(row["fixed"] - row["broken"]))
    yield from _table(
        ("changed most", "fixed", "broken"), [row.values() for row in changes[:SHOWN]]
    )


def _categories(found: Figures) -> Iterator[str]:
    rows = [
        (
            *(row["category"], row["images"], row["right"]),
            *(_percent(row[key]) for key in ("accuracy", "low", "high", "precision")),
            row["taken_for"],
        )
        for row in found["categories"]
    ]
    headings = "category", "images", "right", "share", "low", "high", "precision", "most taken for"
    return _table(headings, rows, texts=(0, 7))


def _confusions(pairs: Sequence[Figures]) -> Iterator[str]:
    rows = [(p["category"], p["taken_for"], p["images"], _percent(p["share"])) for p in pairs]
    return _table(("commonest mistakes", "taken for", "images", "share"), rows[:SHOWN], (0, 1))


def _lacking(found: Figures) -> Iterator[str]:
    headings = "not in the model", "images", "answered unknown", "most taken for"
    return _table(headings, [row.values() for row in found["lacking_categories"]], (0, 3))


def _table(headings: Sequence[str], rows: Sequence, texts: Sequence[int] = (0,)) -> Iterator[str]:
    """Nothing without rows. The columns of `texts` are aligned left, and the others right."""
    lines = [headings, *([_cell(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines if rows else ():
        cells = enumerate(zip(line, widths, strict=True))
        yield "  ".join(c.ljust(w) if k in texts else c.rjust(w) for k, (c, w) in cells).rstrip()


def _cell(value: object) -> str:
    """A name's control characters must not reach the terminal."""
    text = "" if value is None else str(value)
    return re.sub("[\0-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def _images(count: int) -> str:
    return f"{count:,} image{'s' * (count != 1)}"
