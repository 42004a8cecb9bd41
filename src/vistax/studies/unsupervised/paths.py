"""The two moves that give an image another path. Both leave the posterior invariant.

An image may end at any leaf, or branch off below any inner node, so every node stands for one
candidate path. A list of candidates is (nodes, 3): level, slot, and the row of the parent.
"""

import numpy as np
from numba import njit

from vistax.studies.unsupervised.detections import internal_njit, scan_detections, update_counts
from vistax.studies.unsupervised.state import Prior, State

# Logarithms are slow, so probabilities are multiplied first. This many cannot underflow.
WORDS_PER_LOGARITHM = 20


@njit(cache=True, nogil=True)
def redraw_paths(
    state: State, prior: Prior, log_gammas: np.ndarray, rng: np.random.Generator
) -> None:
    """`log_gammas[:, n]` are the log gamma function at n + alpha and at n + topics * alpha."""
    for image in range(len(state.paths)):
        _redraw_path(state, prior, image, log_gammas, rng)


@internal_njit()
def _redraw_path(
    state: State, prior: Prior, image: int, log_gammas: np.ndarray, rng: np.random.Generator
) -> None:
    """A Gibbs step given the detections' levels and topics, then a Metropolis-Hastings step.

    Levels and topics were drawn to suit the old path, so under the Gibbs step alone an image
    hardly ever leaves it. The second step proposes a path from the words themselves, and draws new
    levels and topics along it.
    """
    # Numba would compile a separate version of each callee for each literal argument.
    remove, add, true, false = np.int64(-1), np.int64(1), np.bool_(True), np.bool_(False)
    update_counts(state, image, remove)
    for k in range(prior.levels):
        state.members[k, state.paths[image, k]] -= 1
    nodes = _candidates(state)
    log_prior = _log_prior(state, prior, nodes)
    old = _draw(log_prior, _topic_log_likelihood(state, prior, image, nodes, log_gammas), rng)
    fit = _word_log_likelihood(state, prior, image, nodes)
    new = _draw(log_prior, fit, rng)
    _set_path(state, image, nodes, old)
    if new == old:
        update_counts(state, image, add)
    else:
        first, end = state.starts[image], state.starts[image + 1]
        level, topic = state.level[first:end].copy(), state.topic[first:end].copy()
        log_ratio = fit[old] - fit[new] - scan_detections(state, prior, image, false, false, rng)
        update_counts(state, image, remove)
        _set_path(state, image, nodes, new)
        log_ratio += scan_detections(state, prior, image, false, true, rng)
        if np.log(rng.random()) >= log_ratio:
            update_counts(state, image, remove)
            for d in range(first, end):
                state.level[d], state.topic[d] = level[d - first], topic[d - first]
            _set_path(state, image, nodes, old)
            update_counts(state, image, add)
    for k in range(prior.levels):
        state.members[k, state.paths[image, k]] += 1


@internal_njit()
def _candidates(state: State) -> np.ndarray:
    """The nodes in use, parents first."""
    members, parents = state.members, state.parents
    levels, slots = members.shape
    nodes, rows = np.empty((levels * slots, 3), np.int64), np.empty((levels, slots), np.int64)
    count = 0
    for k in range(levels):
        for slot in range(state.widths[k]):
            if members[k, slot]:
                above = rows[k - 1, parents[k, slot]] if k else 0
                nodes[count, 0], nodes[count, 1], nodes[count, 2] = k, slot, above
                rows[k, slot] = count
                count += 1
    return nodes[:count]


@internal_njit()
def _log_prior(state: State, prior: Prior, nodes: np.ndarray) -> np.ndarray:
    """The log prior of each candidate, under the nested Chinese restaurant process."""
    onward, log_prior = np.empty(len(nodes)), np.empty(len(nodes))
    for row in range(len(nodes)):
        members = state.members[nodes[row, 0], nodes[row, 1]]
        reach = onward[nodes[row, 2]] * members if row else 1.0
        onward[row] = reach / (members + prior.gamma)
        is_leaf = nodes[row, 0] == prior.levels - 1
        log_prior[row] = np.log(reach if is_leaf else onward[row] * prior.gamma)
    return log_prior


@internal_njit()
def _topic_log_likelihood(
    state: State, prior: Prior, image: int, nodes: np.ndarray, log_gammas: np.ndarray
) -> np.ndarray:
    """The log probability of the image's topics on each candidate, relative to all new nodes."""
    level, topic, node_topics = state.level, state.topic, state.node_topics
    own = np.zeros((prior.levels, prior.topics), np.int64)
    totals, on_new_node = np.zeros(prior.levels, np.int64), np.zeros(prior.levels)
    for d in range(state.starts[image], state.starts[image + 1]):
        own[level[d], topic[d]] += 1
        totals[level[d]] += 1
    for k in range(prior.levels):
        on_new_node[k] = log_gammas[1, 0] - log_gammas[1, totals[k]]
        for t in range(prior.topics):
            on_new_node[k] += log_gammas[0, own[k, t]] - log_gammas[0, 0]
    fit = np.zeros(len(nodes))
    for row in range(1, len(nodes)):  # the root is on every path
        k, slot = nodes[row, 0], nodes[row, 1]
        others = state.node_totals[k, slot]
        gain = log_gammas[1, others] - log_gammas[1, others + totals[k]] - on_new_node[k]
        for t in range(prior.topics):
            if own[k, t]:
                others = node_topics[k, slot, t]
                gain += log_gammas[0, others + own[k, t]] - log_gammas[0, others]
        fit[row] = fit[nodes[row, 2]] + gain
    return fit


@internal_njit(fastmath=True)
def _word_log_likelihood(state: State, prior: Prior, image: int, nodes: np.ndarray) -> np.ndarray:
    """The log probability of the image's words along each candidate, from other images alone."""
    word, node_topics, word_topics = state.word, state.node_topics, state.word_topics
    count, topics = len(nodes), prior.topics
    mixtures = np.empty((topics, count), np.float32)
    for row in range(count):
        k, slot, above = nodes[row, 0], nodes[row, 1], nodes[row, 2]
        scale = 1.0 / (state.node_totals[k, slot] + topics * prior.alpha)
        for t in range(topics):
            own = (node_topics[k, slot, t] + prior.alpha) * scale
            mixtures[t, row] = own + mixtures[t, above] if row else own
    for t in range(topics):
        scale = 1.0 / (prior.levels * (state.topic_totals[t] + prior.words * prior.epsilon))
        for row in range(count):
            # Each new node below the candidate mixes the topics evenly.
            from_new_nodes = (prior.levels - 1 - nodes[row, 0]) / topics
            mixtures[t, row] = (mixtures[t, row] + from_new_nodes) * scale
    fit, products, probabilities = np.zeros(count), np.ones(count), np.empty(count, np.float32)
    first, end = state.starts[image], state.starts[image + 1]
    for d in range(first, end):
        if d == first or word[d] != word[d - 1]:
            for row in range(count):
                probabilities[row] = 0
            for t in range(topics):
                share = np.float32(word_topics[word[d], t] + prior.epsilon)
                for row in range(count):
                    probabilities[row] += share * mixtures[t, row]
        for row in range(count):
            products[row] *= probabilities[row]
        if (end - 1 - d) % WORDS_PER_LOGARITHM == 0:
            for row in range(count):
                fit[row] += np.log(products[row])
                products[row] = 1.0
    return fit


@internal_njit()
def _draw(log_prior: np.ndarray, fit: np.ndarray, rng: np.random.Generator) -> int:
    """A row, with a probability in proportion to exp(log_prior + fit)."""
    best, total = -np.inf, 0.0
    for row in range(len(fit)):
        best = max(best, log_prior[row] + fit[row])
    sums = np.empty(len(fit))
    for row in range(len(fit)):
        total += np.exp(log_prior[row] + fit[row] - best)
        sums[row] = total
    threshold, row = rng.random() * total, 0
    while row < len(fit) - 1 and sums[row] <= threshold:
        row += 1
    return row


@internal_njit()
def _set_path(state: State, image: int, nodes: np.ndarray, row: int) -> None:
    """Set the image's path: down to the candidate's node, and on through free slots."""
    path, last = state.paths[image], nodes[row, 0]
    for k in range(last, -1, -1):
        path[k], row = nodes[row, 1], nodes[row, 2]
    for k in range(last + 1, len(path)):
        slot = 0
        while state.members[k, slot]:
            slot += 1
        path[k], state.parents[k, slot] = slot, path[k - 1]
        state.widths[k] = max(state.widths[k], slot + 1)
