"""Haar wavelets, thresholded and chosen like fragments: the baseline for those."""

import cv2
import numpy as np

from vistax.features.baselines.fragments import BLOCK
from vistax.features.baselines.information import choose, sample, signs
from vistax.features.methods import Description, DescriptionOf, Vocabulary
from vistax.features.options import FragmentSettings

SCALES = 1, 2  # half a wavelet's side, in 32nds of the picture's


def learn(
    description_of: DescriptionOf,
    labels: np.ndarray,
    settings: FragmentSettings,
    rng: np.random.Generator,
) -> Vocabulary:
    rows = sample(labels, rng)
    each = (responses(description_of(int(row))[0], settings) for row in rows)
    length = 3 * len(SCALES) * description_of(0)[0].size
    found = np.fromiter(each, np.dtype((np.float32, length)), len(rows)).T
    blocks = (found[start : start + BLOCK] for start in range(0, len(found), BLOCK))
    return choose(blocks, labels[rows], settings["fragment_count"])._asdict()


def encode(
    description: Description, vocabulary: Vocabulary, settings: FragmentSettings
) -> np.ndarray:
    found = responses(description[0], settings)[vocabulary["candidate"]]
    return signs(found > vocabulary["threshold"])


def responses(picture: np.ndarray, settings: FragmentSettings) -> np.ndarray:
    """By scale, kind (across, down, diagonal), row and column: the largest size of a coefficient
    within `fragment_reach` pixels, in units of the picture's standard deviation."""
    grey = ((picture - picture.mean()) / (picture.std() or 1)).astype(np.float32)
    near = np.ones((2 * settings["fragment_reach"] + 1,) * 2, np.uint8)
    maps = []
    for scale in SCALES:
        half = scale * max(1, round(len(picture) / 32))
        step = np.repeat([-1, 1], half) / np.sqrt(2 * half)
        for across, down in ((step, abs(step)), (abs(step), step), (step, step)):
            found = cv2.sepFilter2D(grey, -1, across, down, borderType=cv2.BORDER_REPLICATE)
            maps.append(cv2.dilate(np.abs(found), near))
    return np.ravel(maps)
