"""Vectors from a pretrained network's outputs, which leave nothing to learn."""

from typing import TYPE_CHECKING

import numpy as np

from vistax.features.methods import Description, DescriptionOf, Settings, Vocabulary

if TYPE_CHECKING:
    from vistax.features.network import Network


def learn(
    description_of: DescriptionOf, labels: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Vocabulary:
    """Record the network's name and revision, so that a saved model loads the same one."""
    return {key: np.array(settings[key]) for key in ("encoder", "revision")}


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    return unit_length(description[0])


def unit_length(vector: np.ndarray) -> np.ndarray:
    """As float32. Zeros stay zeros."""
    wide = vector.astype(np.float64)
    return (wide / (np.linalg.norm(wide) or 1)).astype(np.float32)


def network_of(settings: Settings, vocabulary: Vocabulary) -> "Network":
    """The network that `learn` recorded."""
    from vistax.features.network import load

    return load(str(vocabulary["encoder"]), str(vocabulary["revision"]), settings["precision"])
