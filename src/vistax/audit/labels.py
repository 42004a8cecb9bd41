"""The chance that each label is wrong, from a model of how labels come about.

An image is a stranger, with any label at all, or else its true category follows a softmax of its
evidence. Its label is then right, or wrong at random, or that of a look-alike category.
The softmax and the rates are fitted together to the labels as they are: no clean ones are needed.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, softmax

from vistax.audit.evidence import Evidence, spread

MAX_AT_ONCE = 20_000  # images that the model is fitted to, and that are judged in one step
# Imagined images whose labels are right, wrong at random, and those of a look-alike.
PRIOR_IMAGES = np.array([20, 0.2, 0.2])
PRIOR_STRANGERS = 0.2
# A weak classifier's own mistakes look like labels swapped with a look-alike, or like strangers. So
# for each image whose best guess is not its label, the prior adds this many that are neither.
LOOK_ALIKE_SCEPTICISM, STRANGER_SCEPTICISM = 2, 0.3
FEW_CATEGORIES = 3  # with no more rivals than this, a random wrong label is a look-alike's too
PRIOR_WEIGHT = 0.02  # the penalty on the squares of the softmax's weights
# The share of strangers that `nowhere` assumes at least, so that the first of them is found too.
MIN_STRANGERS = 0.01


class Doubts(NamedTuple):
    wrong: np.ndarray  # (images,) the probability that the label is wrong
    nowhere: np.ndarray  # (images,) that no category is right
    suggested: np.ndarray  # (images,) the likeliest category other than the label


class Cases(NamedTuple):
    """Evidence in the form that the model reads. Columns are those of `Evidence`."""

    features: np.ndarray  # (images, columns, features) weighted, the log odds of a true category
    log_sizes: np.ndarray  # (images, columns) the log odds before the image is looked at
    # (images, columns, 3) the chance of the label if the column is the true category, when
    # labelling goes right, goes wrong at random, and goes wrong by naming a look-alike.
    chances: np.ndarray
    shares: np.ndarray  # (images,) of the label in the collection
    as_stranger: np.ndarray  # (images,) the likelihood of the image and its label for a stranger


class Noise(NamedTuple):
    weights: np.ndarray  # of the features
    rates: np.ndarray  # (3,) of the three ways from a true category to a label
    stranger_log_odds: float

    def truth(self, cases: Cases) -> np.ndarray:
        """(images, columns) the probability of each true category, before the label is seen."""
        images, _, width = cases.features.shape
        logits = (cases.features.reshape(-1, width) @ self.weights).reshape(images, -1)
        return softmax(logits + cases.log_sizes, axis=1)


def doubt_labels(
    evidence: Evidence, strangeness: np.ndarray, sizes: np.ndarray, rng: np.random.Generator
) -> Doubts:
    """`sizes` is (categories,) numbers of images. Some image's label must be one to check."""
    swaps = _look_alike_chances(evidence.look_alikes(len(sizes)), sizes)
    units = spread(evidence.scores), spread(evidence.similarities)
    sample = np.sort(rng.permutation(np.flatnonzero(evidence.can_check))[:MAX_AT_ONCE])
    noise = _fit(_cases(evidence.only(sample), strangeness[sample], sizes, swaps, units))
    parts = []
    for start in range(0, len(strangeness), MAX_AT_ONCE):
        part = slice(start, start + MAX_AT_ONCE)
        some = evidence.only(part)
        parts.append(_doubts(some, _cases(some, strangeness[part], sizes, swaps, units), noise))
    return Doubts(*map(np.concatenate, zip(*parts, strict=True)))


def _doubts(evidence: Evidence, cases: Cases, noise: Noise) -> Doubts:
    truth, is_label = noise.truth(cases), evidence.is_label
    joint = truth * (cases.chances @ noise.rates)
    right, mislabelled = joint.sum(axis=1, where=is_label), joint.sum(axis=1, where=~is_label)
    # To a classifier that lacks its category, a rightly labelled image is a stranger.
    unchecked = ~evidence.can_check
    right[unchecked] = noise.rates[0] * cases.as_stranger[unchecked]
    mislabelled[unchecked] = noise.rates[1:].sum() * cases.shares[unchecked]
    as_stranger = cases.as_stranger * evidence.can_check
    odds = np.exp(noise.stranger_log_odds)
    wrong, nowhere = mislabelled + odds * as_stranger, max(odds, MIN_STRANGERS) * as_stranger
    rival = np.where(is_label, -1, np.where(unchecked[:, None], truth, joint))[:, :-2].argmax(1)
    suggested = evidence.categories[np.arange(len(rival)), rival]
    return Doubts(wrong / (wrong + right), nowhere / (nowhere + mislabelled + right), suggested)


def _look_alike_chances(affinity: sparse.csr_array, sizes: np.ndarray) -> sparse.csr_array:
    """(true categories, labels) each look-alike's chance of being named: high if close or large."""
    odds = affinity.power(2) @ sparse.diags_array(sizes.astype(float))
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(odds.sum(axis=1), 1e-12)) @ odds)


def _cases(
    evidence: Evidence,
    strangeness: np.ndarray,
    sizes: np.ndarray,
    swaps: sparse.csr_array,
    units: tuple[float, float],
) -> Cases:
    truths, is_label = evidence.categories, evidence.is_label
    size, similarities = sizes[truths], evidence.similarities / units[1]
    behind = (evidence.scores[:, :1] - evidence.scores) / units[0]
    farther = similarities[:, :-2].max(axis=1, keepdims=True) - similarities
    is_unlisted = np.arange(size.shape[1]) >= size.shape[1] - 2
    features = (
        -behind,
        -farther,
        # With these two, a far category can be less improbable than a plain softmax has it.
        -np.log1p(behind),
        -np.log1p(farther.clip(0)),
        (behind + farther) / size,  # a category of few images misses more of its own
        np.broadcast_to(-1.0 * is_unlisted, size.shape),
        -farther * expit(-strangeness)[:, None],  # a familiar image's neighbours say more
    )
    with np.errstate(divide="ignore"):
        log_sizes = np.log(evidence.counts * size)
    labels = np.broadcast_to(evidence.labels[:, None], truths.shape)
    anywhere = ~is_label * sizes[labels] / (sizes.sum() - size)
    near = swaps[truths.ravel(), labels.ravel()].reshape(truths.shape)
    near[:, -1] = 0
    chances = np.stack([is_label, anywhere, near], axis=2)
    shares = sizes[evidence.labels] / sizes.sum()
    as_stranger = np.exp(strangeness.clip(-50, 50)) * shares
    return Cases(np.stack(features, axis=2), log_sizes, chances, shares, as_stranger)


def _fit(cases: Cases) -> Noise:
    """The most probable model, given the labels."""
    images, _, width = cases.features.shape

    mistakes = images - cases.chances[:, 0, 0].sum()
    share = cases.shares.mean()  # that of one category, as an image meets it
    nearby = min(1, FEW_CATEGORIES * share / (1 - share))
    scepticism = LOOK_ALIKE_SCEPTICISM * mistakes * np.array([0, nearby, 1])
    members = images + STRANGER_SCEPTICISM * mistakes

    def model(point: np.ndarray) -> Noise:
        return Noise(point[:width], softmax(point[width:-1]), point[-1])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights, rates, log_odds = noise = model(point)
        truth, strangers = noise.truth(cases), np.exp(log_odds) * cases.as_stranger
        by_way = (truth[:, None] @ cases.chances)[:, 0] * rates
        likelihood = (by_way.sum(axis=1) + strangers + 1e-300)[:, None]
        value = np.log(likelihood).sum() - members * np.logaddexp(0, log_odds)
        value += PRIOR_IMAGES @ np.log(rates) + PRIOR_STRANGERS * log_odds
        value -= PRIOR_WEIGHT * weights @ weights + scepticism @ rates
        # Each slope is what the labels lead one to count, less what the model expects.
        surplus = truth * (cases.chances @ rates - by_way.sum(axis=1, keepdims=True)) / likelihood
        ways = (by_way / likelihood).sum(axis=0) + PRIOR_IMAGES - scepticism * rates
        slopes = (
            surplus.ravel() @ cases.features.reshape(-1, width) - 2 * PRIOR_WEIGHT * weights,
            ways - ways.sum() * rates,
            strangers @ (1 / likelihood) + PRIOR_STRANGERS - members * expit(log_odds),
        )
        return -value, -np.concatenate(slopes)

    start = np.concatenate([np.full(width, 0.5), np.log([0.98, 0.01, 0.01, 0.001])])
    bounds = [(0, 30)] * width + [(-20, 0)] * 3 + [(-20, -1)]
    return model(minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x)
