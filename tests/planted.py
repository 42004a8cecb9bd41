"""Synthetic histograms with a known structure, and direct formulas to check the library with."""

import numpy as np
from scipy.spatial.distance import cdist

from vistax.collection.dataset.labelled import Dataset
from vistax.taxonomy.upgma import from_distances

SVM = {"svm_c": 10.0, "branch_c": 3.0, "train_fraction": 1.0, "strip": 1e-4}


def intersections(a, b):
    return np.array([np.minimum(row, b).sum(axis=1, dtype=float) for row in a])


def dataset(labels, groups=None):
    """Images with these category numbers, which stay the numbers of their names."""
    groups = range(len(labels)) if groups is None else groups
    return Dataset.of(
        [
            {"path": f"{k}.jpg", "category": f"c{label:05}", "group": str(group)}
            for k, (label, group) in enumerate(zip(labels, groups, strict=True))
        ]
    )


def tree_of(points, names):
    """By average linkage on the distances between the points."""
    return from_distances(cdist(points, points), names, np.random.default_rng(0))


def histograms(categories, each, draw=0, length=150, count=120):
    """Vectors and labels. Two categories are alike as far as their leading binary digits agree.

    Every `draw` gives new images of the same categories.
    """
    fixed, rng = np.random.default_rng(99), np.random.default_rng(draw)
    shapes = np.zeros((categories, length))
    for shift in range((categories - 1).bit_length()):
        traits = fixed.normal(0, 0.12 + 0.03 * shift, (categories, length))
        shapes += traits[np.arange(categories) >> shift]
    shares = np.exp(shapes) / np.exp(shapes).sum(axis=1, keepdims=True)
    labels = np.repeat(np.arange(categories), each)
    return (rng.multinomial(count, shares[labels]) / count).astype(np.float32), labels
