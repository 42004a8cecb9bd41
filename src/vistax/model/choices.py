"""What a collection chose for its model, in plain words."""

from collections.abc import Iterator
from typing import NamedTuple

from vistax.classify.blend.recipe import Recipe
from vistax.encoders.views import FRAMINGS, USUAL_SIDE
from vistax.features.own_vectors.scaling import METHODS
from vistax.features.viewing import Views
from vistax.model.file import SavedModel

COSINE = "each category's mean"
NUMBERS = {2: "two", 3: "three", 4: "four"}


class Choice(NamedTuple):
    """A row of model_choices.tsv. The accuracies are the average category's, on held-out images."""

    choice: str  # framing, views, scaling or classifier
    chosen: str
    instead_of: str = ""  # empty where the model has no record of the trial
    accuracy: float | None = None
    accuracy_instead: float | None = None
    images: int | None = None  # that both were tried on


def in_words(views: Views) -> str:
    """Such as "whole pictures, in two orientations"."""
    sides, turns = sorted({view.side for view in views}), len({view.turns for view in views})
    words = [FRAMINGS[views[0].framing].words]
    words += [f"at {' and '.join(map(str, sides))} pixels"] * (sides != [USUAL_SIDE])
    words += [f"in {NUMBERS.get(turns)} orientations"] * (turns > 1)
    return ", ".join(words)


def choices_of(saved: SavedModel) -> Iterator[Choice]:
    yield from (Choice(*row) for row in saved.settings.get("choices", []))
    if (method := str(saved.vocabulary.get("method"))) in METHODS:
        yield Choice("scaling", f"{METHODS[method]} (normalise={method})")
    if saved.settings["classifier"] == "blend" and _classifier(saved) != COSINE:
        alone, blended = Recipe.from_record(saved.stages[-1].scoring).accuracies.round(4).tolist()
        yield Choice(
            "classifier", _classifier(saved), COSINE, blended, alone, saved.settings["images"]
        )


def _classifier(saved: SavedModel) -> str:
    recipe = Recipe.from_record(saved.stages[-1].scoring)
    if not len(recipe.ridges):
        return COSINE
    return "the training images" + ", in the network's inner layers too" * (
        len(recipe.landmarks) > 1
    )
