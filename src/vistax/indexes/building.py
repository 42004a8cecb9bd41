"""Build an index over a tree, from the categories' places in the label embedding.

A node is a linear discriminant in that embedding. A child is a Gaussian about its categories'
mean, as wide as they are spread, with a prior in proportion to their number.
"""

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from vistax.classify.scoring.panels import Panels
from vistax.indexes.embedding import Embedding
from vistax.indexes.index import Index, Routes
from vistax.taxonomy.tree import Tree


def build_index(
    embedding: Embedding, tree: Tree, leaf: int, rank: int | None, strongest: bool
) -> Index:
    """Nodes of up to `leaf` categories become leaves. With a `rank`, the index is embedded."""
    nodes = [tree.root]
    for node in nodes:
        nodes += [child for child in tree.children[node] if tree.sizes[child] > leaf]
    routes = _routes(tree, nodes)
    trial = Panels.of(*_discriminants(embedding.other_means[:, :rank], tree, nodes), routes.edges)
    points = np.ascontiguousarray(embedding.calibration_points[:, :rank])
    scale = _calibration(
        trial, points, tree.starts[embedding.calibration_labels], tree, nodes, routes
    )
    weights, bias = _discriminants(embedding.means[:, :rank], tree, nodes)
    scale = np.repeat(scale, np.diff(routes.edges)).astype(np.float32)
    mixture = embedding.mixture.leading(len(weights))
    return Index(mixture, routes, weights * scale, bias * scale, rank is not None, strongest)


def _routes(tree: Tree, nodes: list[int]) -> Routes:
    below = np.concatenate([tree.children[node] for node in nodes])
    leaves = np.setdiff1d(below, nodes)
    singles = len(leaves) == len(tree.names)  # then in their own order, so that indexes share them
    leaves = leaves if singles else leaves[np.argsort(tree.starts[leaves])]
    number = np.empty(len(tree.children), np.int32)
    number[nodes], number[leaves] = np.arange(len(nodes)), ~np.arange(len(leaves))
    return Routes(
        np.cumsum([0, *(len(tree.children[node]) for node in nodes)]),
        number[below],
        np.concatenate([[0], np.cumsum(tree.sizes[leaves])]),
        leaves if singles else tree.order,
    )


def _discriminants(
    means: np.ndarray, tree: Tree, nodes: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    weights, biases = [], []
    for node in nodes:
        points = means[tree.leaves(node)].astype(float)
        sizes = tree.sizes[list(tree.children[node])]
        if len(sizes) == len(points):
            centres = slopes = points
        else:
            centres = np.add.reduceat(points, np.cumsum(sizes) - sizes) / sizes[:, None]
            spread = (points - np.repeat(centres, sizes, axis=0)) / np.sqrt(len(points))
            slopes = _whitened(centres, spread)
        bias = np.log(sizes) - 0.5 * (slopes * centres).sum(axis=1)
        weights.append((slopes[:-1] - slopes[-1]).astype(np.float32))
        biases.append(bias[:-1] - bias[-1])
    return np.concatenate(weights).T, np.concatenate(biases).astype(np.float32)


def _whitened(centres: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """centres @ inverse(I + spread.T @ spread), through the smaller of two equal systems."""
    if len(spread) >= spread.shape[1]:
        return solve(np.eye(spread.shape[1]) + spread.T @ spread, centres.T, assume_a="pos").T
    inner = solve(np.eye(len(spread)) + spread @ spread.T, spread @ centres.T, assume_a="pos")
    return centres - inner.T @ spread


def _calibration(
    trial: Panels,
    points: np.ndarray,
    places: np.ndarray,
    tree: Tree,
    nodes: list[int],
    routes: Routes,
) -> np.ndarray:
    """(nodes,) a factor for each level's log odds, which makes the points' true turns likeliest.

    `places` are the points' categories, as places in the tree's order.
    """
    scale, branchings = np.ones(len(nodes)), np.diff(routes.firsts)
    below = np.concatenate([tree.children[node] for node in nodes])
    images, at, level = np.arange(len(points)), np.zeros(len(points), np.int64), np.array([0])
    while len(images):
        odds = np.pad(trial.group_scores(points, images, at), ((0, 0), (0, 1)))
        columns = np.arange(odds.shape[1])
        real = columns < branchings[at, None]
        odds[columns >= branchings[at, None] - 1] = 0
        slots = np.minimum(routes.firsts[at, None] + columns, len(below) - 1)
        turns = (real & (tree.starts[below[slots]] <= places[images, None])).sum(axis=1) - 1
        odds -= odds[np.arange(len(at)), turns, None]
        scale[level] = _likeliest_factor(np.where(real, odds, -np.inf))
        at = routes.children[routes.firsts[at] + turns].astype(np.int64)
        images, at = images[at >= 0], at[at >= 0]
        level = routes.children[routes.firsts[level[0]] : routes.firsts[level[-1] + 1]]
        level = level[level >= 0]
    return scale


def _likeliest_factor(odds: np.ndarray) -> float:
    """For (turns, children) log odds against the true child. A weak prior favours 1."""

    def loss(log_factor: float) -> float:
        return logsumexp(odds * np.float32(np.exp(log_factor)), axis=1).sum() + log_factor**2

    return float(np.exp(minimize_scalar(loss, bounds=(-6, 1), options={"xatol": 0.03}).x))
