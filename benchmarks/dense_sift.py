"""Dense SIFT against OpenCV's on the same grid: time per image, and the accuracy it leads to."""

import numpy as np
from harness import print_table, started, timed
from opencv_sift import DEFAULTS, GRID, keypoints, opencv_descriptors

from vistax.classify.metrics import accuracy
from vistax.classify.svm import Svm
from vistax.collection.dataset.draws import random_ranks
from vistax.collection.decoding.decode import read_picture
from vistax.features.visual_words.pyramid import pyramid_histogram
from vistax.features.visual_words.sift import descriptors, pool_gradients
from vistax.features.visual_words.vocabulary import (
    SAMPLES_PER_WORD,
    learn_words,
    nearest_words,
    sample_descriptors,
)
from vistax.match.intersection import match

EACH, NTRAIN, SPLITS = 15, 10, 10
FOR_WORDS = 2  # images of each category that the vocabularies see; they train in every split
NAMES = ("vistax", "OpenCV", "OpenCV, then RootSIFT (not timed)")


def our_descriptors(picture):
    return descriptors(pool_gradients(picture, GRID), GRID)


def describe(path):
    """The CPU seconds of vistax and of OpenCV, and the descriptors of each of NAMES."""
    picture = read_picture(path, DEFAULTS["max_side"])
    keypoints(*picture.shape)  # made outside the timing
    seconds, (ours, theirs) = zip(
        timed(our_descriptors, picture), timed(opencv_descriptors, picture), strict=True
    )
    assert ours.shape == theirs.shape
    return seconds, (ours, theirs, np.sqrt(theirs / (theirs.sum(axis=2, keepdims=True) + 1e-9)))


def vocabularies(paths):
    found = [[kind.reshape(-1, 128)[::7].copy() for kind in describe(path)[1]] for path in paths]
    words = DEFAULTS["words"]
    for kind in zip(*found, strict=True):
        rng = np.random.default_rng(0)
        samples = sample_descriptors(kind.__getitem__, len(kind), SAMPLES_PER_WORD * words, rng)
        yield learn_words(samples, words, rng)


def accuracies(vectors, labels, always_trained):
    learner, rng = Svm(match(vectors, vectors), DEFAULTS), np.random.default_rng(0)
    free = np.flatnonzero(~always_trained)
    for _ in range(SPLITS):
        test = free[random_ranks(labels[free], rng) >= NTRAIN - FOR_WORDS]
        train = np.setdiff1d(np.arange(len(labels)), test)
        model = learner.fit(train, labels[train], rng)
        yield accuracy(labels[test], learner.scores(model, test).argmax(axis=1))


def main(bench):
    paths = np.array([files[:EACH] for files in bench.categories("caltech101").values()])
    labels, place = np.indices(paths.shape).reshape(2, -1)
    centres = list(vocabularies(paths[:, :FOR_WORDS].ravel()))
    seconds, vectors = [], []
    for path in paths.ravel():
        times, kinds = describe(path)
        seconds.append(times)
        maps = map(nearest_words, kinds, centres)
        vectors.append([pyramid_histogram([m], len(centres[0]), DEFAULTS["levels"]) for m in maps])
    ours, theirs = 1000 * np.mean(seconds, axis=0)
    found = [
        np.mean(list(accuracies(kind, labels, place < FOR_WORDS)))
        for kind in np.swapaxes(vectors, 0, 1)
    ]
    print_table(
        f"{bench.title('caltech101')}, the first {EACH} images of {len(paths)} categories. "
        f"Accuracy at ntrain={NTRAIN}, the mean of {SPLITS} splits.",
        ["descriptors", "ms per image", "speed", "flat accuracy"],
        (
            [name, f"{ms:.2f}", f"{theirs / ms:.1f}x", f"{score:.3f}"]
            for name, ms, score in zip(NAMES, (ours, theirs, theirs), found, strict=True)
        ),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
