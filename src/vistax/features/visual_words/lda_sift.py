"""Keypoint SIFT along Fisher's discriminants, with a histogram for each discriminant.

A joint histogram would grow exponentially with the categories. These are bounded: there are at
most `lda_axes` of them, each of LDA_BINS bins.
"""

import cv2
import numpy as np

from vistax.errors import UserError
from vistax.features.methods import LDA_BINS, Description, DescriptionOf, Settings, Vocabulary
from vistax.features.pictures import for_each_picture
from vistax.features.visual_words.sift import LENGTH

SAMPLES = 300_000  # descriptors that the discriminants are fitted to
MAX_IMAGES = 20_000  # images from which those descriptors are drawn
SHRINKAGE = 1e-3  # keeps the covariance invertible when descriptors are few


@for_each_picture(colour=False)
def describe(picture: np.ndarray, settings: Settings) -> Description:
    """(keypoints, 128) uint8 descriptors; one of zeros for a picture without a keypoint."""
    points, found = cv2.SIFT.create().detectAndCompute(picture, None)
    return [found.astype(np.uint8) if points else np.zeros((1, LENGTH), np.uint8)]


def learn(
    description_of: DescriptionOf, labels: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Vocabulary:
    """The axes, and along each the median and the width of a bin."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    if labels.min() == labels.max():
        raise UserError("lda_sift learns from labels: give images of two categories or more.")
    chosen = np.sort(rng.permutation(len(labels))[:MAX_IMAGES])
    samples, counts = [], []
    for image in chosen:
        found = description_of(int(image))[0]
        counts.append(len(found))
        size = np.clip(len(found), 2, SAMPLES // len(chosen))  # a covariance needs two
        samples.append(found[np.resize(rng.permutation(len(found)), size)])
    points = np.concatenate(samples)
    # Descriptors are rounded, and noise of that size keeps blank pictures' covariance invertible.
    points = points + rng.random(points.shape, np.float32) - np.float32(0.5)
    classes = np.repeat(labels[chosen], list(map(len, samples)))
    fitted = LinearDiscriminantAnalysis("eigen", SHRINKAGE).fit(points, classes)
    axes = fitted.scalings_[:, : min(settings["lda_axes"], len(fitted.classes_) - 1)]
    axes = np.ascontiguousarray(axes, np.float32)
    lower, median, upper = np.percentile(points @ axes, [25, 50, 75], axis=0)
    # Freedman and Diaconis's rule, for as many values as an image has on average.
    width = 2 * (upper - lower) * np.mean(counts) ** (-1 / 3)
    return {"axes": axes, "median": median, "width": width}


def encode(description: Description, vocabulary: Vocabulary, settings: Settings) -> np.ndarray:
    """By axis, then bin. The outer bins take the tails, and axes that were not found are empty."""
    projections = description[0].astype(np.float32) @ vocabulary["axes"]
    bins = np.floor((projections - vocabulary["median"]) / vocabulary["width"]) + LDA_BINS // 2
    bins = bins.clip(0, LDA_BINS - 1).astype(np.intp) + LDA_BINS * np.arange(projections.shape[1])
    counts = np.bincount(bins.ravel(), minlength=settings["lda_axes"] * LDA_BINS)
    return (counts / bins.size).astype(np.float32)
