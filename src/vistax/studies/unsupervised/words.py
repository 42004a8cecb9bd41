"""An image's detections: the visual words at a random sample of its SIFT patches."""

from collections.abc import Sequence

import numpy as np

from vistax.collection.decoding.decode import read_picture
from vistax.features.methods import Description
from vistax.features.visual_words import sift, vocabulary
from vistax.seeds import generator
from vistax.studies.unsupervised.stage_settings import DetectionSettings, WordSettings

VOCABULARY_IMAGES = 500


def learn_centres(
    paths: Sequence[str], settings: WordSettings, rng: np.random.Generator
) -> np.ndarray:
    """(words, 128) the vocabulary, from some of these images."""
    sample = rng.permutation(len(paths))[:VOCABULARY_IMAGES]
    found = vocabulary.learn(
        lambda number: _describe(paths[sample[number]], settings),
        np.zeros(len(sample)),
        settings,
        rng,
    )
    return found["words"]


def detect(path: str, centres: np.ndarray, settings: DetectionSettings) -> np.ndarray:
    """The image's words, in random order. They depend on its pixels, not on its file's name."""
    maps = sift.descriptor_maps(_describe(path, settings), settings)
    found = np.concatenate([each.reshape(-1, sift.LENGTH) for each in maps])
    rng = generator(settings["seed"], "detections", len(found))
    chosen = rng.permutation(len(found))[: settings["tax_detections"]]
    return vocabulary.nearest_words(found[chosen], centres).astype(np.uint16)


def _describe(path: str, settings: DetectionSettings) -> Description:
    picture = read_picture(path, settings["max_side"], scale=None)
    return [sift.pool_gradients(picture, grid) for grid in sift.grids(settings)]
