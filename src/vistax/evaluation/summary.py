"""A finished run's model in a few plain sentences, each computed from the run's tables."""

from collections.abc import Sequence
from pathlib import Path

from vistax.collection.duplicates.grouping import twins_under_two_labels
from vistax.collection.inventory import skipped_summary
from vistax.evaluation.scorecard import Row, Scorecard
from vistax.features.own_vectors.scaling import scaling_lines
from vistax.model.calibration import DEFAULT_CONFIDENCE
from vistax.tables import read_table

NAMED = 5  # categories that one sentence lists


def closing_lines(results: Path) -> list[str]:
    """What the model learned from, the accuracy to expect, and its weakest categories."""
    images, (measured,) = (read_table(results / f"{n}.tsv") for n in ("images", "model_accuracy"))
    names = {row["category"] for row in images}
    lines = [learned_from(len(names), int(measured["training_images"]), len(images))]
    lines += skipped_summary(read_table(results / "skipped.tsv"), results)
    if conflicts := twins_under_two_labels(images):
        lines.append(f"Pictures with copies under two labels: {len(conflicts):,}.")
    lines += scaling_lines(results / "model.vistax")
    lines.append(expected_accuracy(measured))
    if not measured["accuracy"]:
        return lines
    lines.append(kinds_of_answer(read_table(results / "reliability.tsv")))
    scores = Scorecard(read_table(results / "model_predictions.tsv"))
    if weakest := [f"{name} ({scores.tally(name)} right)" for name in scores.weakest()[:NAMED]]:
        lines.append(f"Weakest categories: {', '.join(weakest)}.")
    if untested := sorted(names - set(scores.tested)):
        lines.append(f"Too small to test: {listing(untested)}.")
    return lines


def listing(names: Sequence[str], limit: int = NAMED) -> str:
    more = f" and {len(names) - limit:,} more" * (len(names) > limit)
    return ", ".join(names[:limit]) + more


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def learned_from(categories: int, learned: int, usable: int) -> str:
    part = f"{learned:,} of the {usable:,}" if learned < usable else f"{learned:,}"
    return f"Learned {categories:,} categories from {part} images."


def expected_accuracy(measured: Row) -> str:
    """From the one row of model_accuracy.tsv."""
    if not measured["accuracy"]:
        return "No image could be held out, so the accuracy is unknown: add images."
    return (
        f"Expect {percent(float(measured['accuracy']))} of new images to get the right category, "
        f"judging by {int(measured['tested_images']):,} {measured['measured_on']}."
    )


def kinds_of_answer(reliability: Sequence[Row]) -> str:
    """At the default confidence, from the rows of reliability.tsv."""
    usual = [row for row in reliability if float(row["confidence"]) == DEFAULT_CONFIDENCE]
    if not usual or usual[0]["supported"] == "0":
        return f"There are too few images to promise a confidence of {DEFAULT_CONFIDENCE:g}."
    single, unknown, not_wrong = (
        float(usual[0][k]) for k in ("single_category", "unknown", "not_wrong")
    )
    return (
        f"Its answer is one category for {percent(single)} of the images, a group for "
        f"{percent(max(0, 1 - single - unknown))}, and unknown for {percent(unknown)}. "
        f"Of all these answers, {percent(max(0, 1 - not_wrong))} disagree with the label."
    )
