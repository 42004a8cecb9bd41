"""The Gibbs step for detections: a level and a topic together, given the image's path."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import njit

from vistax.studies.unsupervised.state import Prior, State

# For functions that only compiled code calls. It leaves out their Python and C wrappers, which
# would double the time to compile.
internal_njit: Callable[..., Any] = partial(
    njit, no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy"
)


@njit(cache=True, nogil=True)
def redraw_detections(state: State, prior: Prior, rng: np.random.Generator) -> None:
    true = np.bool_(True)  # Numba would compile a separate version of the callee for a literal
    for image in range(len(state.paths)):
        scan_detections(state, prior, image, true, true, rng)


@internal_njit()
def update_counts(state: State, image: int, sign: int) -> None:
    """Add the image's detections to the counts, or with `sign` -1 take them out."""
    word, level, topic, path = state.word, state.level, state.topic, state.paths[image]
    node_topics, node_totals = state.node_topics, state.node_totals
    word_topics, topic_totals = state.word_topics, state.topic_totals
    for d in range(state.starts[image], state.starts[image + 1]):
        k, z = level[d], topic[d]
        node_topics[k, path[k], z] += sign
        node_totals[k, path[k]] += sign
        word_topics[word[d], z] += sign
        topic_totals[z] += sign


@internal_njit(fastmath=True)
def scan_detections(
    state: State, prior: Prior, image: int, counted: bool, draw: bool, rng: np.random.Generator
) -> float:
    """Add the image's detections to the counts one by one; return their words' log probability.

    If they are `counted` already, each is first taken out: with `draw`, that is the Gibbs step.
    Otherwise each word is predicted from the other images and from the detections before it,
    which `draw` gives new levels and topics.
    """
    levels, topics, alpha, epsilon = prior.levels, prior.topics, prior.alpha, prior.epsilon
    word, level, topic, path = state.word, state.level, state.topic, state.paths[image]
    node_topics, node_totals = state.node_topics, state.node_totals
    word_topics, topic_totals = state.word_topics, state.topic_totals
    mixture, weights, scales = np.empty(topics), np.empty(topics), np.empty(levels)
    log_probability, product = 0.0, 1.0
    for d in range(state.starts[image], state.starts[image + 1]):
        w, k, z = word[d], level[d], topic[d]
        if counted:
            node_topics[k, path[k], z] -= 1
            node_totals[k, path[k]] -= 1
            word_topics[w, z] -= 1
            topic_totals[z] -= 1
        for t in range(topics):
            mixture[t] = 0.0
        for j in range(levels):
            slot = path[j]
            scale = scales[j] = 1.0 / (node_totals[j, slot] + topics * alpha)
            for t in range(topics):
                mixture[t] += (node_topics[j, slot, t] + alpha) * scale
        total = 0.0
        for t in range(topics):
            share = (word_topics[w, t] + epsilon) / (topic_totals[t] + prior.words * epsilon)
            weights[t] = mixture[t] * share
            total += weights[t]
        product *= total / levels
        if product < 1e-200:
            log_probability, product = log_probability + np.log(product), 1.0
        if draw:
            # Inverse-CDF sampling by counting, which is faster than a loop that stops early.
            threshold, below, z = rng.random() * total, 0.0, 0
            for t in range(topics - 1):
                below += weights[t]
                z += below < threshold
            threshold, below, k = rng.random() * mixture[z], 0.0, 0
            for j in range(levels - 1):
                below += (node_topics[j, path[j], z] + alpha) * scales[j]
                k += below < threshold
            level[d], topic[d] = k, z
        node_topics[k, path[k], z] += 1
        node_totals[k, path[k]] += 1
        word_topics[w, z] += 1
        topic_totals[z] += 1
    return log_probability + np.log(product)
