"""VLAD (Jégou, Douze, Schmid and Pérez, 2010) over RootSIFT at several scales.

Descriptors are whitened by PCA, scaled to unit length, and given their position in the picture as
two more numbers. An image's vector sums their differences from their nearest words.
"""

import cv2
import numpy as np
from numba import njit

from vistax.features.methods import Description, DescriptionOf, Settings, Vocabulary
from vistax.features.visual_words.sift import LENGTH, Grid, descriptors, pool_gradients
from vistax.features.visual_words.vocabulary import (
    SAMPLES_PER_WORD,
    learn_words,
    sample_descriptors,
)

PATCH = 16
PLACE = 2  # numbers that give a descriptor's position: x and y, each from -0.5 to 0.5
MIN_NORM = 0.3  # a shorter descriptor is noise, which whitening would blow up
DAMPING = 0.01  # of the largest variance, added to each before whitening
BLOCK = 384  # points whose distances to the words fit in the cache


def learn(
    description_of: DescriptionOf, labels: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Vocabulary:
    def patches_of(image: int) -> np.ndarray:
        return np.hstack(patches(description_of(image)[0], settings))

    words = settings["vlad_words"]
    samples = sample_descriptors(patches_of, len(labels), SAMPLES_PER_WORD * words, rng)
    found, positions = samples[:, :LENGTH], samples[:, LENGTH:]
    mean = found.mean(axis=0, dtype=np.float64)
    variances, axes = np.linalg.eigh((found - mean).T @ (found - mean) / len(found))
    axes = axes / np.sqrt(variances + DAMPING * variances[-1] + 1e-12)
    axes = axes[:, ::-1][:, : settings["vlad_dimensions"]]
    whitening = {"axes": axes.astype(np.float32), "centre": (mean @ axes).astype(np.float32)}
    return whitening | {"words": learn_words(_points(found, positions, whitening), words, rng)}


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    return aggregate(_points(*patches(description[0], settings), vocabulary), vocabulary["words"])


def patches(picture: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """(patches, 128) descriptors and their (patches, 2) positions. Each scale halves the area."""
    grid, grey = Grid(settings["step"], PATCH), picture.astype(np.float32)
    found, positions = [], []
    for scale in range(settings["vlad_scales"]):
        height, width = (max(1, round(side / 2 ** (scale / 2))) for side in grey.shape)
        smaller = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)
        found.append(descriptors(pool_gradients(smaller, grid), grid))
        y, x = (
            (np.arange(count, dtype=np.float32) - (count - 1) / 2) * (grid.step / side)
            for count, side in zip(found[-1].shape, (height, width), strict=False)
        )
        positions.append(np.column_stack([np.tile(x, len(y)), np.repeat(y, len(x))]))
    everything = np.concatenate([each.reshape(-1, LENGTH) for each in found])
    kept = np.einsum("ij,ij->i", everything, everything) >= MIN_NORM**2
    if not kept.any():  # a blank picture still gets a vector
        kept[:] = True
    return everything[kept], np.concatenate(positions)[kept]


def aggregate(points: np.ndarray, words: np.ndarray) -> np.ndarray:
    """A unit vector, by word and then by dimension.

    One length for every word's sum (Arandjelović and Zisserman, 2013) keeps a repeated texture
    from outweighing the rest of the picture.
    """
    sums = _residuals(points, words, _nearest(points, words))
    return _unit_rows(_unit_rows(sums).reshape(1, -1))[0]


def _nearest(points: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Every distance is measured: after whitening, no few axes can rule most words out."""
    half_squares = 0.5 * np.einsum("ij,ij->i", words, words)
    nearest = np.empty(len(points), np.intp)
    for start in range(0, len(points), BLOCK):
        closeness = points[start : start + BLOCK] @ words.T
        closeness -= half_squares
        closeness.argmax(axis=1, out=nearest[start : start + BLOCK])
    return nearest


def _points(found: np.ndarray, positions: np.ndarray, whitening: Vocabulary) -> np.ndarray:
    projected = found @ whitening["axes"]
    projected -= whitening["centre"]
    return np.hstack([_unit_rows(projected), positions])


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + np.float32(1e-12)
    return rows


@njit(cache=True, nogil=True)
def _residuals(points: np.ndarray, words: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    sums = np.zeros_like(words)
    for i in range(len(points)):
        point, word, total = points[i], words[nearest[i]], sums[nearest[i]]
        for d in range(len(point)):
            total[d] += point[d] - word[d]
    return sums
