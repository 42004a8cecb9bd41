"""The labels that deserve a look: from the audit, or without one from the model's own mistakes."""

from collections.abc import Iterator, Sequence

from vistax.evaluation.scorecard import Mistake
from vistax.evaluation.summary import percent
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import MAX_PICTURES, MAX_ROWS, Picture, Topic, counted
from vistax.tables import read_table

SURE = 0.5  # the lowest probability at which the model's mistake casts doubt on a label


def doubtful_labels(run: Run) -> Iterator[Topic]:
    """Merging comes first, since it settles many doubts at once."""
    if run.has_audit:
        yield from _same_categories(run)
        yield from _suspects(run)
        yield from _outliers(run)
    else:
        yield from _sure_mistakes(run)
    yield from _copies_under_two_labels(run)


def _same_categories(run: Run) -> Iterator[Topic]:
    pairs = [
        (row["category_a"], row["category_b"], f"{int(row['images']):,}")
        for row in read_table(run.tables["audit/categories"])
        if row["verdict"] == "same"
        and frozenset((row["category_a"], row["category_b"])) not in run.decided.apart
    ]
    if pairs:
        yield Topic(
            "same",
            f"Consider merging {counted(len(pairs), 'pair')} of categories",
            [
                "The model can hardly tell the two apart. Merge them if they are the same thing. "
                "If they differ, it needs more images or better features."
            ],
            ("category", "and", "images mixed up"),
            pairs[:MAX_ROWS],
            len(pairs),
            source="audit/categories",
        )


def _suspects(run: Run) -> Iterator[Topic]:
    if suspects := run.suspects:
        expected = max(1, round(sum(suspect.probability for suspect in suspects)))
        text = (
            "These look more like another category than their own, the most doubtful first. "
            f"The model reckons that about {expected:,} of these labels may be wrong. A hard image "
            "can fool it, so judge each by eye."
        )
        columns = "looks more like", "chance that the label is wrong"
        yield _labels(run, suspects, text, columns, "audit/labels")


def _sure_mistakes(run: Run) -> Iterator[Topic]:
    sure = [
        mistake
        for mistake in run.scores.mistakes
        if mistake.probability >= SURE
        and mistake.predicted in run.sizes  # and so is not clutter
        and mistake.path not in run.decided.images
    ]
    if sure:
        text = (
            "For these test images, the model gives another category at least an even chance. "
            "Each is either a wrong label or a hard image. The training images were not checked."
        )
        yield _labels(run, sure, text, ("best guess", "its probability"), "model_predictions")


def _labels(
    run: Run, doubts: Sequence[Mistake], text: str, columns: tuple[str, str], source: str
) -> Topic:
    return Topic(
        "labels",
        f"Check the {'label' if len(doubts) == 1 else 'labels'} of {counted(len(doubts), 'image')}",
        [text],
        ("file", "label", *columns),
        [
            (run.file_name(path), category, other, percent(probability))
            for path, category, other, probability in doubts[:MAX_ROWS]
        ],
        len(doubts),
        [
            Picture(d.path, f"Labelled {d.category}. Is it {d.predicted}?")
            for d in doubts[:MAX_PICTURES]
        ],
        source,
    )


def _outliers(run: Run) -> Iterator[Topic]:
    rows = read_table(run.tables["audit/outliers"])
    if rows := [row for row in rows if row["path"] not in run.decided.images]:
        yield Topic(
            "outliers",
            f"Look at {counted(len(rows), 'image')} that may belong to no category",
            ["Drop those that are blank, spoiled or of something else."],
            ("file", "label"),
            [(run.file_name(row["path"]), row["category"]) for row in rows[:MAX_ROWS]],
            len(rows),
            [Picture(row["path"], row["category"]) for row in rows[:MAX_PICTURES]],
            "audit/outliers",
        )


def _copies_under_two_labels(run: Run) -> Iterator[Topic]:
    found = [
        (row["path"], f"{row['category']} and {copy['category']}", copy["path"])
        for row, copy in run.copies_under_two_labels
        if not {row["path"], copy["path"]} <= run.decided.images
    ]
    if found:
        yield Topic(
            "two-labels",
            f"Choose a label for {counted(len(found), 'picture')} with a copy under another",
            [
                "Each of these has a copy in another category: remove the one that is wrong. Of "
                "identical files only the copy was used, and its label may be the wrong one."
            ],
            ("file", "labels", "its copy"),
            [(run.file_name(a), labels, run.file_name(b)) for a, labels, b in found[:MAX_ROWS]],
            len(found),
            [Picture(path, labels) for path, labels, _ in found[:MAX_PICTURES]],
            "audit/twins" if run.has_audit else "",
        )
