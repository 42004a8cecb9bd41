"""Vectors from a pretrained network's outputs, which leave nothing to learn."""

from typing import Any

import numpy as np

from vistax.features.methods import Description, DescriptionOf, Settings, Vocabulary
from vistax.features.pixel_scale import scale_in
from vistax.features.viewing import KEY, Viewing

RECORDED = ("encoder", "revision", KEY)


def learn(
    description_of: DescriptionOf, labels: np.ndarray, settings: Any, rng: np.random.Generator
) -> Vocabulary:
    """Record the network and its views, so that a saved model sees new pictures in the same way."""
    return {key: np.array(settings[key]) for key in RECORDED if key in settings}


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    return Viewing.within(vocabulary).vector(description)


def as_recorded(settings: Settings, vocabulary: Vocabulary) -> Any:
    """The settings with which the training images were described."""
    recorded = {key: str(vocabulary[key]) for key in RECORDED if key in vocabulary}
    return {**settings, **recorded, "pixel_scale": scale_in(vocabulary)}
