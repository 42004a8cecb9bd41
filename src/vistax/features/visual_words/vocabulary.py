"""Visual words: k-means centres of a sample of training descriptors."""

import warnings
from collections import deque
from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from vistax.features.methods import DescriptionOf, Vocabulary
from vistax.features.options import VocabularySettings
from vistax.features.visual_words.sift import LENGTH, descriptor_maps
from vistax.features.visual_words.word_search import SketchedWords, nearest, sketch_words

SAMPLES_PER_WORD = 250
ITERATIONS = 25

_recent: deque[SketchedWords] = deque(maxlen=8)  # sketching takes longer than an image's search


def learn(
    description_of: DescriptionOf,
    labels: np.ndarray,
    settings: VocabularySettings,
    rng: np.random.Generator,
) -> Vocabulary:
    def descriptors_of(image: int) -> np.ndarray:
        maps = descriptor_maps(description_of(image), settings)
        return np.concatenate([found.reshape(-1, LENGTH) for found in maps])

    words = settings["words"]
    samples = sample_descriptors(descriptors_of, len(labels), SAMPLES_PER_WORD * words, rng)
    return {"words": learn_words(samples, words, rng)}


def sample_descriptors(
    descriptors_of: Callable[[int], np.ndarray], images: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """About `count` descriptors, in equal shares from up to 2,000 of the images."""
    chosen = np.sort(rng.permutation(images)[:2000])
    share = -(-count // len(chosen))
    samples = []
    for image in chosen:
        found = descriptors_of(int(image))
        samples.append(found[rng.permutation(len(found))[:share]])
    return np.concatenate(samples)


def learn_words(samples: np.ndarray, words: int, rng: np.random.Generator) -> np.ndarray:
    """(words, length) float32 centres."""
    # Imported here because it takes a second, and jobs that only look words up do not need it.
    from sklearn.cluster import KMeans, kmeans_plusplus
    from sklearn.exceptions import ConvergenceWarning

    if len(samples) < words:
        samples = np.resize(samples, (words, samples.shape[1]))
    few = samples[rng.permutation(len(samples))[: 25 * words]]
    # With more threads, one seed gives different centres from run to run.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # blank images: repeated centres
        seed = int(rng.integers(2**31))
        start, _ = kmeans_plusplus(few, words, random_state=seed, n_local_trials=1)
        model = KMeans(words, init=start, n_init=1, max_iter=ITERATIONS).fit(samples)
    return model.cluster_centers_.astype(np.float32)


def nearest_words(descriptors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(...,) the index of the nearest centre to each of (..., 128) descriptors."""
    return nearest(descriptors, _sketched(centres))


def _sketched(centres: np.ndarray) -> SketchedWords:
    centres = np.asarray(centres, np.float32)
    for words in _recent.copy():  # other threads may add to it
        if np.array_equal(words.centres, centres):
            return words
    _recent.appendleft(words := sketch_words(centres))
    return words
