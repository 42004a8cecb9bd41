"""Run one Markov chain of the Gibbs sampler, and trace its likelihoods along the way."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from vistax.progress import tracked
from vistax.studies.unsupervised.description import description_length
from vistax.studies.unsupervised.detections import redraw_detections
from vistax.studies.unsupervised.fitted import estimate, word_counts
from vistax.studies.unsupervised.outcomes import Outcome
from vistax.studies.unsupervised.sampler import Sampler
from vistax.studies.unsupervised.stage_settings import PriorSettings
from vistax.studies.unsupervised.starts import STARTS
from vistax.studies.unsupervised.state import Bags, Prior, State, make_state

# A greedy start keeps its paths fixed for this many sweeps. Its topics begin at random, and would
# otherwise undo the paths before they had adapted to them.
WARM_UP_SWEEPS = 20
MAX_TRACE_POINTS = 100


def prior_from(settings: PriorSettings, levels: int) -> Prior:
    # A whole number among the weights would make Numba compile the sampler again.
    weights = map(float, (settings["tax_gamma"], settings["tax_alpha"], settings["tax_epsilon"]))
    return Prior(levels, settings["tax_topics"], settings["words"], *weights)


def halves(bags: Bags) -> tuple[Bags, Bags]:
    """Split each image's detections into a half that is fitted and a half that is held out."""
    return [bag[::2] for bag in bags], [bag[1::2] for bag in bags]


def start_state(bags: Bags, start: str, prior: Prior, rng: np.random.Generator) -> State:
    paths = STARTS[start](word_counts(bags, prior.words), prior, rng)
    level, topic = rng.integers([[prior.levels], [prior.topics]], size=(2, sum(map(len, bags))))
    state = make_state(bags, paths, level, topic, prior)
    if start == "greedy":
        for _ in range(WARM_UP_SWEEPS):
            redraw_detections(state, prior, rng)
    return state


def run_chain(
    train: Bags, test: Bags, start: str, prior: Prior, sweeps: int, rng: np.random.Generator
) -> Outcome:
    state = start_state(halves(train)[0], start, prior, rng)
    sampler = Sampler(state, prior, rng)
    counts = [word_counts(half, prior.words) for bags in (train, test) for half in halves(bags)]
    trace_interval = -(-sweeps // MAX_TRACE_POINTS)
    trace = [{"iteration": 0, **likelihoods(state, prior, counts)}]
    # The first sweep may wait for the compiler, which would spoil the estimate of the time left.
    for iteration in itertools.chain([1], tracked(range(2, sweeps + 1), sweeps - 1, "sweeps")):
        sampler.sweep()
        if iteration % trace_interval == 0 or iteration == sweeps:
            trace.append({"iteration": iteration, **likelihoods(state, prior, counts)})
    return Outcome(estimate(state, prior)[0], trace, description_length(state, prior))


def likelihoods(state: State, prior: Prior, counts: Sequence[np.ndarray]) -> dict[str, Any]:
    """The mean log probability of a detection, in each half of the training and test images.

    `counts` are four (images, words) arrays: the training images' fitted and held-out halves, then
    the test images'. A test image's leaf is chosen from its first half ("folding in").
    """
    fitted, leaves = estimate(state, prior)
    test_leaves = fitted.fold_in(counts[2]).argmax(axis=1)
    return {
        "leaves": len(fitted.branches),
        "train_train": fitted.likelihood(counts[0], leaves),
        "train_holdout": fitted.likelihood(counts[1], leaves),
        "test_foldin": fitted.likelihood(counts[2], test_leaves),
        "test_holdout": fitted.likelihood(counts[3], test_leaves),
    }
