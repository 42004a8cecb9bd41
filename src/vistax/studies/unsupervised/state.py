"""A chain's state: each image's path, each detection's level and topic, and their counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Bags = Sequence[np.ndarray]  # for each image, the words of its detections


class Prior(NamedTuple):
    levels: int  # of the tree, the root included
    topics: int
    words: int
    gamma: float  # the nested Chinese restaurant process's weight on a new branch
    alpha: float  # the Dirichlet parameter of a node's mixture of topics
    epsilon: float  # the Dirichlet parameter of a topic's words


class State(NamedTuple):
    """A node is a level and a slot in it. A slot that no image passes through is free."""

    starts: np.ndarray  # (images + 1,) where each image's detections begin
    word: np.ndarray  # (detections,) ascending within an image
    level: np.ndarray  # (detections,)
    topic: np.ndarray  # (detections,)
    paths: np.ndarray  # (images, levels) slots
    widths: np.ndarray  # (levels,) every slot from here on is free
    parents: np.ndarray  # (levels, slots) the parent's slot, one level up
    members: np.ndarray  # (levels, slots) how many images pass through each node
    node_topics: np.ndarray  # (levels, slots, topics) counts of detections
    node_totals: np.ndarray  # (levels, slots)
    word_topics: np.ndarray  # (words, topics) counts of detections
    topic_totals: np.ndarray  # (topics,)


def make_state(
    bags: Bags, paths: np.ndarray, level: np.ndarray, topic: np.ndarray, prior: Prior
) -> State:
    """Count everything. `level` and `topic` follow the bags' detections from first to last.

    `paths` is (images, levels): images share a node where their rows agree up to its level.
    """
    sizes = [len(bag) for bag in bags]
    image, word = np.repeat(np.arange(len(bags)), sizes), np.concatenate(bags)
    order = np.lexsort((word, image))
    word, level, topic = (values[order].astype(np.int32) for values in (word, level, topic))
    depths = np.arange(prior.levels)
    slots = np.column_stack(
        [np.unique(paths[:, : k + 1], axis=0, return_inverse=True)[1].ravel() for k in depths]
    )
    parents, members = np.zeros((2, prior.levels, len(bags)), np.int32)
    parents[depths[1:], slots[:, 1:]] = slots[:, :-1]
    np.add.at(members, (depths, slots), 1)
    node_topics = np.zeros((*members.shape, prior.topics), np.int32)
    np.add.at(node_topics, (level, slots[image, level], topic), 1)
    word_topics = np.zeros((prior.words, prior.topics), np.int32)
    np.add.at(word_topics, (word, topic), 1)
    return State(
        np.cumsum([0, *sizes]),
        word,
        level,
        topic,
        slots,
        slots.max(axis=0) + 1,
        parents,
        members,
        node_topics,
        node_topics.sum(axis=2, dtype=np.int32),
        word_topics,
        word_topics.sum(axis=0, dtype=np.int32),
    )
