"""A learned taxonomy: its leaves, and the words that each expects."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from vistax.studies.unsupervised.state import Bags, Prior, State


class Fitted(NamedTuple):
    branches: np.ndarray  # (leaves, levels - 1) each leaf's path; branch 1 is the largest
    log_prior: np.ndarray  # (leaves,) the log probability that a new image takes that path
    log_words: np.ndarray  # (leaves, words) the log probability of each word at that leaf

    def names(self) -> list[str]:
        """The leaves' names, such as root/2/1, which a spreadsheet will not take for a date."""
        return ["/".join(["root", *map(str, path)]) for path in self.branches]

    def fold_in(self, counts: np.ndarray) -> np.ndarray:
        """(images, leaves) log probabilities of each leaf, from (images, words) counts.

        The taxonomy stays as it is, so no image's answer depends on another's.
        """
        scores = counts @ self.log_words.T + self.log_prior
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    def likelihood(self, counts: np.ndarray, leaves: np.ndarray) -> float:
        """The mean natural log probability of a detection, with each image at the given leaf."""
        total = counts.sum()
        return float(np.vdot(counts, self.log_words[leaves]) / total) if total else np.nan


def word_counts(bags: Bags, words: int) -> np.ndarray:
    """(images, words) how often each word occurs in each image."""
    return np.array([np.bincount(bag, minlength=words) for bag in bags], float).reshape(-1, words)


def estimate(state: State, prior: Prior) -> tuple[Fitted, np.ndarray]:
    """The taxonomy at the posterior means of mixtures and topics, and each image's leaf in it."""
    paths, first, leaves = np.unique(
        _branch_numbers(state), axis=0, return_index=True, return_inverse=True
    )
    nodes = np.arange(prior.levels), state.paths[first]
    mixtures = state.node_topics[nodes] + prior.alpha
    mixtures /= mixtures.sum(axis=2, keepdims=True)
    topics = state.word_topics + prior.epsilon
    topics /= topics.sum(axis=0)
    members = state.members[nodes]
    log_prior = np.log(members[:, 1:] / (members[:, :-1] + prior.gamma)).sum(axis=1)
    return Fitted(paths[:, 1:], log_prior, np.log(mixtures.mean(axis=1) @ topics.T)), leaves.ravel()


def _branch_numbers(state: State) -> np.ndarray:
    """(images, levels) each node's rank by size among its parent's children, from 1."""
    ranks = np.zeros_like(state.members)
    for level, members in enumerate(state.members):
        seen: Counter[int] = Counter()
        for slot in np.argsort(-members, kind="stable")[: np.count_nonzero(members)]:
            seen[state.parents[level, slot]] += 1
            ranks[level, slot] = seen[state.parents[level, slot]]
    return ranks[np.arange(len(ranks)), state.paths]
