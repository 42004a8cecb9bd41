"""A finished run's model in a few plain sentences, each computed from the run's tables.

A share can be counted over the images, or in each category and then averaged. In an uneven
collection the two lie far apart. So a sentence gives the share of the images, and adds that of the
average category wherever it reads differently.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vistax.collection.duplicates.grouping import copies_under_two_labels
from vistax.collection.entry import CONFIRMED
from vistax.collection.inventory import skipped_summary
from vistax.evaluation.scorecard import Row, Scorecard
from vistax.model.calibration import DEFAULT_CONFIDENCE
from vistax.tables import read_table

NAMED = 5  # categories that one sentence lists
# The values of `measured_on` in model_accuracy.tsv.
TEST_IMAGES, HELD_OUT = "test images", "images held out in turn"
CONFIRMED_IMAGES = "confirmed images held out in turn, which are no fair sample"
WIDE_GAP = 0.75  # of the accuracy: a low estimate under this would alarm, unless it is explained
MIX_GAIN = 0.02  # in the share of the images, from which the mix `collection` is suggested


class AnswerShares(NamedTuple):
    single: float
    group: float
    unknown: float
    wrong: float  # of all three kinds together

    @classmethod
    def of(cls, row: Row, prefix: str) -> "AnswerShares":
        """From reliability.tsv: with the prefix "image_", or with none for the average category."""
        keys = "single_category", "unknown", "not_wrong"
        single, unknown, not_wrong = (float(row[prefix + key]) for key in keys)
        # The table has six decimals, whose rounding must not turn nothing into "under 1%".
        return cls(single, max(0, round(1 - single - unknown, 5)), unknown, 1 - not_wrong)


def closing_lines(results: Path) -> list[str]:
    """What the model learned from, the accuracy to expect, and its weakest categories."""

    def table(name: str) -> Sequence[Row]:
        return read_table(results / f"{name}.tsv")

    images, skipped, (measured,) = map(table, ("images", "skipped", "model_accuracy"))
    names = {row["category"] for row in images}
    lines = [learned_from(len(names), int(measured["training_images"]), len(images))]
    lines += skipped_summary(skipped, results)
    if conflicts := copies_under_two_labels(images, skipped):
        lines.append(f"Pictures with a copy under another label: {len(conflicts):,}.")
    lines += what_was_chosen(table("model_choices"))
    lines.append(expected_accuracy(measured))
    if not measured["accuracy"]:
        return lines
    lines += [how_tested(measured), *low_estimate(measured), *gain_by_mix(measured)]
    lines += cautious_answers(table("reliability"))
    scores = Scorecard(table("model_predictions"))
    if weakest := [f"{name} ({scores.tally(name)} right)" for name in scores.weakest()[:NAMED]]:
        lines.append(f"Weakest categories: {', '.join(weakest)}.")
    return lines + why_untested(names - set(scores.tested), images, measured)


def why_untested(names: set[str], images: Sequence[Row], measured: Row) -> list[str]:
    """A line for each reason. The images are the rows of images.tsv."""
    confirmed = {row["category"] for row in images if row.get("role") == CONFIRMED}
    if measured["measured_on"] == CONFIRMED_IMAGES:
        confirmed = set()
    lack = "test" if measured["measured_on"] == TEST_IMAGES else "distinct"
    reasons = {
        f"for lack of {lack} images": names - confirmed,
        "as images from vistax label are only learned from": names & confirmed,
    }
    return [
        f"Could not be tested, {why}: {listing(sorted(own))}."
        for why, own in reasons.items()
        if own
    ]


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


def what_was_chosen(choices: Sequence[Row]) -> list[str]:
    """From model_choices.tsv, where the views include the framing that was chosen before them."""
    chosen = {row["choice"]: row["chosen"] for row in choices}
    if views := chosen.get("views", chosen.get("framing")):
        return [f"The model chose to look at {views}."]
    return [f"Scaled {chosen['scaling']}."] if "scaling" in chosen else []


def expected_accuracy(measured: Row) -> str:
    """From the one row of model_accuracy.tsv, as are the next three."""
    if not measured["accuracy"]:
        return "No image could be set aside for a test, so the accuracy is unknown: add images."
    by_image, by_category = _shares(measured)
    also = f", and for {by_category} in the average category" * (by_category != by_image)
    return f"Expect the best guess to be right for {by_image} of new images like these{also}."


def how_tested(measured: Row) -> str:
    count, column = f"{int(measured['tested_images']):,}", measured["group_column"]
    same = f" or from any image with the same {column!r}" * bool(column)
    if measured["measured_on"] == TEST_IMAGES:
        return f"That was measured on {count} test images: the model learned from none{same}."
    text = (
        f"That was measured on {count} images, each by a model that had not learned from it{same}."
    )
    if measured["measured_on"] == CONFIRMED_IMAGES:
        text += " They were picked for labelling and are no fair sample, so the truth may differ."
    return text


def low_estimate(measured: Row) -> list[str]:
    """There is none for test images, or where the user's groups say what belongs together."""
    if not measured["low_accuracy"]:
        return []
    low, usual = (float(measured[f"{prefix}image_accuracy"]) for prefix in ("low_", ""))
    if low >= usual:
        return ["It did as well in a harsher test, which also hid each image's look-alikes."]
    start = "New specimens or places may do worse:"
    if low < WIDE_GAP * usual:
        start = (
            "The categories have several distinct looks, and the model needs examples of each. "
            "For specimens or places with a look that is missing here,"
        )
    return [
        f"{start} a low estimate is {_both(measured, 'low_')}, from a test that also hid each "
        "image's look-alikes. To be sure, run vistax evaluate on some."
    ]


def gain_by_mix(measured: Row) -> list[str]:
    with_mix = float(measured["collection_image_accuracy"] or 0)
    if with_mix < float(measured["image_accuracy"]) + MIX_GAIN:
        return []
    return [
        "If new images come in the same proportions, predict with --mix collection: "
        f"{_both(measured, 'collection_')} are then right."
    ]


def cautious_answers(reliability: Sequence[Row]) -> list[str]:
    """At the default confidence, from the rows of reliability.tsv."""
    usual = [row for row in reliability if float(row["confidence"]) == DEFAULT_CONFIDENCE]
    start = "Beside its best guess, the model gives a cautious answer"
    if not usual or usual[0]["supported"] == "0":
        return [f"{start}. There are too few images to promise that {DEFAULT_CONFIDENCE:.0%} hold."]
    by_image, by_category = (
        list(map(percent, AnswerShares.of(usual[0], prefix))) for prefix in ("image_", "")
    )
    words = (
        ": one category for {} of the images, a group of similar categories for {}, and "
        "'unknown' for {}. Of these answers, {} are wrong."
    )
    also = "In the average category that is {}, {} and {}, with {} wrong.".format(*by_category)
    return [start + words.format(*by_image)] + [also] * (by_category != by_image)


def _shares(measured: Row, prefix: str = "") -> list[str]:
    return [percent(float(measured[prefix + key])) for key in ("image_accuracy", "accuracy")]


def _both(measured: Row, prefix: str) -> str:
    by_image, by_category = _shares(measured, prefix)
    also = f" ({by_category} in the average category)" * (by_category != by_image)
    return f"{by_image} of the images{also}"
