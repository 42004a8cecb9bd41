"""The spatial pyramid on each channel of CIE Lab, with a vocabulary for each and kernels added."""

from functools import partial

import cv2
import numpy as np

from vistax.features.methods import Description, DescriptionOf, Settings, Vocabulary
from vistax.features.pictures import for_each_picture
from vistax.features.visual_words import pyramid, vocabulary
from vistax.features.visual_words.sift import grids, pool_gradients

CHANNELS = ("L", "a", "b")
# L is scaled to grey levels. a and b vary far less: unamplified, most patches would count as flat.
GAINS = (2.55, 8.0, 8.0)
SHARES = (0.5, 0.25, 0.25)  # each channel's weight in the kernel


@for_each_picture(colour=True)
def describe(picture: np.ndarray, settings: Settings) -> Description:
    """SIFT's cells, by channel and then by patch size."""
    lab = cv2.split(cv2.cvtColor(picture / np.float32(255), cv2.COLOR_RGB2Lab))
    channels = (gain * channel for gain, channel in zip(GAINS, lab, strict=True))
    return [pool_gradients(channel, grid) for channel in channels for grid in grids(settings)]


def learn(
    description_of: DescriptionOf, labels: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Vocabulary:
    def channel_of(name: str, image: int) -> Description:
        return _channel(description_of(image), name)

    return {
        name: vocabulary.learn(partial(channel_of, name), labels, settings, rng)["words"]
        for name in CHANNELS
    }


def encode(description: Description, words: Vocabulary, settings: Settings) -> np.ndarray:
    pyramids = [
        share * pyramid.encode(_channel(description, name), {"words": words[name]}, settings)
        for name, share in zip(CHANNELS, SHARES, strict=True)
    ]
    return np.concatenate(pyramids)


def _channel(description: Description, name: str) -> Description:
    sizes = len(description) // len(CHANNELS)
    return description[sizes * CHANNELS.index(name) :][:sizes]
