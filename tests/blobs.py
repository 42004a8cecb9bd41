"""Vectors from categories that overlap, for the tests of counts and evaluations."""

import numpy as np

from vistax.estimators import TaxonomyClassifier

NAMES = np.array(["copepod", "diatom", "egg", "fish larva", "salp", "worm", "seastar", "far"])
SIZES = [300, 150, 100, 60, 60, 40]  # the last two kinds are never trained on
CENTRES = 3.2 * np.eye(8, 12)
CENTRES[1] = CENTRES[0] + 1.6 * np.eye(12)[1]  # a look-alike
CENTRES[6] = (CENTRES[4] + CENTRES[5]) / 2 + 3 * np.eye(12)[6]
CENTRES[7] *= 4


def draw(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(labels), CENTRES.shape[1]))
    return CENTRES[labels] + 0.8 * noise, NAMES[labels]


def save(path, sizes, seed, **more):
    vectors, labels = draw(sizes, seed)
    np.savez(path, **{"vectors": vectors, "labels": labels} | more)
    return path


def train(path, sizes=SIZES, seed=0):
    fitted = TaxonomyClassifier(normalise=False, settings={"trials": 1}).fit(*draw(sizes, seed))
    fitted.save(path)
    return path
