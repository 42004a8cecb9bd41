"""How good the saved model is, and how that was measured."""

from vistax.evaluation.summary import expected_accuracy, kinds_of_answer, learned_from
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.topic import counted


def overview(run: Run) -> list[str]:
    """The accuracy to expect comes first."""
    categories, learned = len(run.sizes), int(run.measured["training_images"])
    smallest, largest = min(run.sizes.values()), max(run.sizes.values())
    sizes = f"{smallest:,} to " * (smallest < largest) + counted(largest, "image")
    lines = [
        expected_accuracy(run.measured),
        f"{learned_from(categories, learned, run.sizes.total())} A category has {sizes}.",
    ]
    if run.scores.tested:
        _, low, high = (run.search_share * each for each in run.scores.estimate(run.scores.tested))
        style = ".0%" if high - low >= 0.02 else ".1%"  # or both ends could read the same
        lines.insert(
            1,
            f"With that many images to judge by, the true figure is likely to lie between "
            f"{low:{style}} and {high:{style}}. Guessing would give {100 / categories:.2g}%.",
        )
        lines.append(kinds_of_answer(run.reliability))
    if run.settings["is_demo"]:
        lines.append("These are vistax's synthetic demo images: they say nothing of real ones.")
    if not run.settings["has_images"]:
        lines.append("The collection was given as vectors, so there are no pictures to show.")
    return lines


def method(run: Run) -> list[str]:
    if not run.scores.tested:
        return []
    if run.has_own_split:
        lines = ["The test images come from your own test set, which the model never learned from."]
    elif run.settings["largest_ntrain"] != "all":
        lines = ["The test images were drawn at random from those that the model did not learn."]
    else:
        lines = [
            "The saved model learned from every image. To measure it, the images were held out in "
            "turn, a fifth at a time, and answered by a model that learned from the rest."
        ]
        if run.search_share < 1:
            lines.append(
                "Those answers come from trying every category. On a sample of the images, the "
                f"model's search kept {run.search_share:.1%} of their accuracy, and the overall "
                "accuracy above allows for that."
            )
        elif run.measured["strategy"] != "flat":
            lines.append(
                "Those same answers chose how the model searches its categories, which flatters "
                "the figure slightly."
            )
    return [
        *lines,
        "Every category counts equally, whatever its size, and an answer is right if it agrees "
        "with your label. The range is a 95% interval that takes the images as independent. New "
        "images from another camera, place or time may do worse.",
    ]
