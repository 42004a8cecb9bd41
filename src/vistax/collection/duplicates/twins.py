"""Twins: copies of one picture or vector, found in time near linear in their number.

Rows are searched in the order of their contents' hashes, so the groups do not depend on the order
in which they come. docs/duplicates.md describes the method.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vistax.arrays import ChosenRows, Rows
from vistax.collection.duplicates.alignment import signatures
from vistax.collection.duplicates.comparison import is_blank
from vistax.collection.duplicates.linking import Link, Links, link
from vistax.collection.duplicates.picture_pairs import PictureSearch
from vistax.seeds import generator

SKETCH_LENGTH = 64  # longer vectors are searched by a random projection of this length
MAX_TOLERANCE = 1e-3  # in standard deviations, between vectors that are as good as equal
BYTES_AT_ONCE = 2**20


class Twins(NamedTuple):
    """The pairs connect each group of twins, but a large group's pairs are not all listed."""

    pairs: np.ndarray  # (pairs, 2) two images' numbers, the lower first, sorted
    matches: np.ndarray  # (pairs,) at most 1
    blank: np.ndarray  # (images,) True for those with nothing to compare, which are in no pair


def among_pictures(
    fingerprints: Rows,
    min_match: float | None = None,
    threads: int = 1,
    categories: Sequence[str] | None = None,
) -> Twins:
    """From (images, *SHAPE) fingerprints. A match is the correlation of their fine detail.

    Given each image's category, a symbol is not paired with a turned one of another category.
    """
    blank = np.array([is_blank(each) for block in _blocks(fingerprints) for each in block], bool)
    distinct, equal_pairs = _distinct(fingerprints, blank)
    if len(distinct) < 2:
        return _collect({}, distinct, equal_pairs, blank)
    views = np.empty((len(distinct), *signatures(fingerprints[:1]).shape[1:]), np.int8)
    for places, block in _blocks_of(fingerprints, distinct):
        views[places] = signatures(block)
    labels = np.zeros(len(blank), int)
    if categories is not None:
        number_of = {name: number for number, name in enumerate(sorted(set(categories)))}
        labels[:] = [number_of[name] for name in categories]
        # Equal pictures are searched as one, whose label must not depend on which came first.
        np.minimum.at(labels, equal_pairs[:, 0], labels[equal_pairs[:, 1]])
    search = PictureSearch(ChosenRows(fingerprints, distinct), views, labels[distinct], min_match)
    return _collect(search.links(threads), distinct, equal_pairs, blank)


def among_vectors(vectors: np.ndarray, min_match: float | None = None, threads: int = 1) -> Twins:
    """From (images, length) vectors. A match is their cosine about the mean; zeros are blank.

    Without `min_match`, twins are only the rows that are as good as equal in every column.
    """
    blank = np.array([not row.any() for block in _blocks(vectors) for row in block], bool)
    distinct, equal_pairs = _distinct(vectors, blank)
    if len(distinct) < 2:
        return _collect({}, distinct, equal_pairs, blank)
    step = _rows_at_once(vectors)
    parts = np.split(distinct, range(step, len(distinct), step))
    mean = sum(vectors[part].sum(axis=0, dtype=float) for part in parts) / len(distinct)
    squares = sum(((vectors[part] - mean) ** 2).sum(axis=0) for part in parts)
    spread = np.sqrt(squares / len(distinct))
    length = vectors.shape[1]
    axes = np.eye(length) if length <= SKETCH_LENGTH else _random_axes(length)

    def centred(rows: np.ndarray) -> np.ndarray:
        return vectors[rows] - mean

    def standardised(rows: np.ndarray) -> np.ndarray:
        return centred(rows) / np.where(spread > 0, spread, 1)

    def unit(rows: np.ndarray) -> np.ndarray:
        points = centred(rows)
        return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300)

    placed = standardised if min_match is None else unit
    sketches = np.concatenate([(placed(part) @ axes).astype(np.float32) for part in parts])
    tolerance = _tolerance(sketches)

    def confirm(queries: np.ndarray, others: np.ndarray, _: np.ndarray) -> Iterator[Link]:
        a, b = distinct[queries], distinct[others[:, 0]]
        if min_match is None:
            twins = np.abs(standardised(a) - standardised(b)).max(axis=1) <= tolerance
            a, b, queries, others = a[twins], b[twins], queries[twins], others[twins]
        matches = np.minimum(np.einsum("ij,ij->i", unit(a), unit(b)), 1)
        for query, other, match in zip(queries, others[:, 0], matches, strict=True):
            if min_match is None or match >= min_match - 1e-9:
                yield query, other, match

    links = link(sketches[:, None], confirm, threads, np.ones(len(distinct), int))
    return _collect(links, distinct, equal_pairs, blank)


def group_numbers(count: int, pairs: np.ndarray) -> np.ndarray:
    """(count,) a number that the images joined by any path of pairs share.

    Groups are numbered from 0 in the order of their first images, so no pairs give 0, 1, 2...
    """
    if not len(pairs):
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(pairs), bool), tuple(np.transpose(pairs))), (count, count))
    return connected_components(graph, directed=False)[1].astype(int)


def _random_axes(length: int) -> np.ndarray:
    return generator("twins", "sketch").standard_normal((length, SKETCH_LENGTH)) / np.sqrt(length)


def _tolerance(sketches: np.ndarray) -> float:
    """So small that hardly one pair of distinct points comes this close by chance, which happens
    sooner the more points there are and the fewer dimensions they fill."""
    strengths = np.linalg.svd(sketches[:1000], compute_uv=False)
    dimensions = max(1, int(np.count_nonzero(strengths > 0.01 * strengths[0])))
    return min(MAX_TOLERANCE, (0.001 / len(sketches) ** 2) ** (1 / dimensions))


def _distinct(rows: Rows, blank: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each content, in the order of their hashes, and its pairs with the rest."""
    hashes = b"".join(
        hashlib.sha256(row.tobytes()).digest()[:16]
        for block in _blocks(rows)
        for row in block + 0  # which turns -0.0 into 0.0
    )
    searched = np.flatnonzero(~blank)
    contents = np.frombuffer(hashes, "S16")[searched]
    _, first, content = np.unique(contents, return_index=True, return_inverse=True)
    pairs = np.column_stack([searched[first][content], searched])
    return searched[first], pairs[pairs[:, 0] != pairs[:, 1]]


def _collect(
    links: Links,
    distinct: np.ndarray,
    equal_pairs: np.ndarray,
    blank: np.ndarray,
) -> Twins:
    linked = distinct[np.array(list(links), int).reshape(-1, 2)]
    pairs = np.concatenate([np.sort(linked, axis=1), equal_pairs])
    matches = np.concatenate([list(links.values()), np.ones(len(equal_pairs))])
    order = np.lexsort(pairs.T[::-1])
    return Twins(pairs[order], matches[order], blank)


def _rows_at_once(rows: Rows) -> int:
    return max(1, BYTES_AT_ONCE // max(1, rows[:1].nbytes))


def _blocks(rows: Rows) -> Iterator[np.ndarray]:
    step = _rows_at_once(rows)
    for start in range(0, len(rows), step):
        yield rows[start : start + step]


def _blocks_of(rows: Rows, chosen: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Places in `chosen` and the rows there, in the order in which the rows are stored."""
    order, step = np.argsort(chosen), _rows_at_once(rows)
    for start in range(0, len(order), step):
        places = order[start : start + step]
        yield places, rows[chosen[places]]
