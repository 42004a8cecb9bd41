"""How good the saved model is, and how that was measured."""

from vistax.evaluation import summary
from vistax.evaluation.scorecard import Estimate
from vistax.evaluation.summary import percent
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import counted


def overview(run: Run) -> list[str]:
    """The accuracy to expect comes first."""
    categories, learned = len(run.sizes), int(run.measured["training_images"])
    smallest, largest = min(run.sizes.values()), max(run.sizes.values())
    sizes = f"{smallest:,} to " * (smallest < largest) + counted(largest, "image")
    about = (
        f"{summary.learned_from(categories, learned, run.sizes.total())} A category has {sizes}."
    )
    if _is_uneven(run):
        about += " In “the average category”, a rare one counts as much as a common one."
    lines = [summary.expected_accuracy(run.measured), about]
    if run.scores.tested:
        lines.insert(1, f"{summary.how_tested(run.measured)} {_ranges(run)}")
        lines += summary.low_estimate(run.measured)
        lines += summary.gain_by_mix(run.measured)
    if run.settings["is_demo"]:
        lines.append("These are vistax's synthetic demo images: they say nothing of real ones.")
    if not run.settings["has_images"]:
        lines.append("The collection was given as vectors, so there are no pictures to show.")
    return lines


def _is_uneven(run: Run) -> bool:
    return len(set(run.scores.tested.values())) > 1


def _ranges(run: Run) -> str:
    def span(estimate: Estimate) -> str:
        _, low, high = (run.search_share * each for each in estimate)
        style = ".0%" if high - low >= 0.02 else ".1%"  # or both ends could read the same
        return f"{low:{style}} to {high:{style}}"

    scores = run.scores
    by_image, by_category = span(scores.by_image()), span(scores.by_category(scores.tested))
    also = f" ({by_category} in the average category)" * (by_category != by_image)
    commonest = max(scores.tested.values()) / scores.tested.total()
    return (
        f"The true figure is likely to be {by_image}{also}. Always guessing "
        f"{'the commonest' if _is_uneven(run) else 'one'} category would give {percent(commonest)}."
    )


def method(run: Run) -> list[str]:
    if not run.scores.tested:
        return []
    if run.has_own_split:
        lines = ["The test images come from your own test set."]
    elif run.settings["largest_ntrain"] != "all":
        lines = ["The test images were drawn at random from those that the model did not learn."]
    else:
        lines = [
            "The saved model learned from every image. To measure it, a fifth of the images at a "
            "time were set aside, and answered by a model that learned from the rest."
        ]
        if run.search_share < 1:
            lines.append(
                "Those answers come from trying every category. On a sample of the images, the "
                f"model's search kept {run.search_share:.1%} of their accuracy, and the overall "
                "accuracy above allows for that."
            )
        elif run.measured["strategy"] != "flat":
            lines.append(
                "Those same answers chose which shortcuts the model takes, which flatters the "
                "figure slightly."
            )
    if 0 < run.confirmed < run.sizes.total():
        lines.append(
            f"The {counted(run.confirmed, 'image')} that you confirmed with vistax label taught "
            "the model, and do not count in its accuracy: they are no fair sample."
        )
    lines.append(
        "An answer is right if it agrees with your label. A range is a 95% interval that takes the "
        "images as independent."
    )
    if run.measured["low_accuracy"]:
        lines.append(
            "The low estimate is no floor: another camera or place can do worse still. "
            "If you know each image's specimen or place, set group_column: the accuracy is then "
            "measured on new ones, and needs no low estimate."
        )
    elif not run.measured["group_column"]:
        lines.append("New images from another camera, place or time may do worse.")
    return lines
