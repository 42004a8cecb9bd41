"""A finished run's model in a few plain sentences, each computed from the run's tables."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from vistax.dataset.grouping import twins_under_two_labels
from vistax.images.inventory import skipped_summary
from vistax.model.calibration import DEFAULT_CONFIDENCE
from vistax.tables import read_table

NAMED = 5  # categories that one sentence lists


def closing_lines(results: Path) -> list[str]:
    """What the model learned from, the accuracy to expect, and its weakest categories."""
    images, predictions = (
        read_table(results / f"{n}.tsv") for n in ("images", "model_predictions")
    )
    (figures,) = read_table(results / "model_accuracy.tsv")
    names, learned = {row["category"] for row in images}, int(figures["training_images"])
    part = f"{learned:,} of the {len(images):,}" if learned < len(images) else f"{learned:,}"
    lines = [f"Learned {len(names):,} categories from {part} images."]
    lines += skipped_summary(read_table(results / "skipped.tsv"), results)
    if conflicts := twins_under_two_labels(images):
        lines.append(f"Pictures with copies under two labels: {len(conflicts):,}.")
    if not figures["accuracy"]:
        return [*lines, "No image could be held out, so the accuracy is unknown: add images."]
    lines.append(
        f"Expect {float(figures['accuracy']):.0%} of new images to get the right category, judging "
        f"by {int(figures['tested_images']):,} {figures['measured_on']}."
    )
    lines += _promise(read_table(results / "reliability.tsv"))
    sizes = Counter(row["category"] for row in predictions)
    right = Counter(row["category"] for row in predictions if row["predicted"] == row["category"])
    wrong = sorted(sizes - right, key=lambda name: ((right[name] + 1) / (sizes[name] + 2), name))
    if wrong:
        weakest = [f"{name} ({right[name]} of {sizes[name]} right)" for name in wrong[:NAMED]]
        lines.append(f"Weakest categories: {', '.join(weakest)}.")
    if untested := sorted(names - set(sizes)):
        more = f" and {len(untested) - NAMED:,} more" * (len(untested) > NAMED)
        lines.append(f"Too small to test: {', '.join(untested[:NAMED])}{more}.")
    return lines


def _promise(reliability: Sequence[dict[str, str]]) -> list[str]:
    usual = [row for row in reliability if float(row["confidence"]) == DEFAULT_CONFIDENCE]
    if not usual or usual[0]["supported"] == "0":
        return [f"There are too few images to promise a confidence of {DEFAULT_CONFIDENCE:g}."]
    single, unknown, not_wrong = (
        float(usual[0][k]) for k in ("single_category", "unknown", "not_wrong")
    )
    return [
        f"Where it is unsure it answers with a group, or with unknown: {single:.0%} of the answers "
        f"name one category, {unknown:.0%} are unknown, and {1 - not_wrong:.0%} are wrong."
    ]
