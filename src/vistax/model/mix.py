"""The mix: how common each category is taken to be among the images at hand."""

import numpy as np

from vistax.model.probabilities import Probabilities

MIXES = ("equal", "collection", "batch")  # the first is the default
PRIOR_IMAGES = 20  # with the collection's mix, which every batch is taken to hold beside its own
ROUNDS, TOLERANCE = 200, 0.01  # the latter in images


def estimate_mix(probabilities: Probabilities, usual: np.ndarray) -> np.ndarray:
    """(categories,) shares, by the EM of Saerens, Latinne and Decaestecker (2002).

    `probabilities` take all categories as equally common. The estimate is drawn towards the `usual`
    mix, so that a small batch cannot rule a category out.
    """
    usual, images = usual / usual.sum(), len(probabilities.listed)
    mix = usual
    for _ in range(ROUNDS):
        before, expected = mix, probabilities.under(mix, ordered=False).totals(mix)
        mix = (expected + PRIOR_IMAGES * usual) / (images + PRIOR_IMAGES)
        if np.abs(mix - before).max() * images < TOLERANCE:
            break
    return mix
