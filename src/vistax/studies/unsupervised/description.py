"""The description length of the detections and the model, in bits."""

import numpy as np
from scipy.special import gammaln, xlogy

from vistax.studies.unsupervised.state import Prior, State


def description_length(state: State, prior: Prior) -> dict[str, float]:
    """The parts add up to `total`, which is -log2 of the state's joint probability."""
    words = state.word_topics.T
    # What the words would cost if each topic's word frequencies were known.
    word_nats = xlogy(state.topic_totals, state.topic_totals).sum()
    word_nats -= xlogy(words, words).sum()
    nats = {
        "tree": _tree_nats(state, prior.gamma),
        "topics": _dirichlet_multinomial_nats(words, prior.epsilon) - word_nats,
        "level": len(state.word) * np.log(prior.levels),
        "topic": _dirichlet_multinomial_nats(state.node_topics[state.members > 0], prior.alpha),
        "word": word_nats,
    }
    bits = {part: float(value / np.log(2)) for part, value in nats.items()}
    total = sum(bits.values())
    return {"total": total, "total_without_level": total - bits["level"], **bits}


def _tree_nats(state: State, gamma: float) -> float:
    """Nats for the paths, under the nested Chinese restaurant process."""
    parents, children = (n[n > 0] for n in (state.members[:-1], state.members[1:]))
    seatings = (gammaln(parents + gamma) - gammaln(gamma)).sum()
    return seatings - (np.log(gamma) + gammaln(children)).sum()


def _dirichlet_multinomial_nats(counts: np.ndarray, weight: float) -> float:
    """Nats for sequences with each row's counts, under a symmetric Dirichlet prior."""
    total_weight = weight * counts.shape[1]
    lengths = (gammaln(counts.sum(axis=1) + total_weight) - gammaln(total_weight)).sum()
    return lengths - (gammaln(counts + weight) - gammaln(weight)).sum()
