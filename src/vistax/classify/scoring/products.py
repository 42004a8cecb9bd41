"""Codes times panels: the inner loops of the flat classifier and of every search.

Pair p is image `images[p]` with one group of columns. `order[runs[g]:runs[g + 1]]` are the pairs
of group g, and row p of `sums`, which starts at zero, gets the pair's scores.
"""

import numpy as np
from numba import njit

from vistax.lanes import WIDTH, add, load, multiply_add, prefetch, splat, store

PANEL = 4 * WIDTH
STRIPE = 4096  # rows of a wide panel that stay in the cache while a whole batch passes
REUSE = 2  # reads of a cache line on average, above which a narrow panel is first read in order
AHEAD = 12  # entries of an image, by which a wide panel's rows are asked for before they are used

Array = np.ndarray


@njit(cache=True, nogil=True)
def sparse_product(
    starts: Array,
    indices: Array,
    weights: Array,
    images: Array,
    order: Array,
    runs: Array,
    table: Array,
    height: int,
    edges: Array,
    bias: Array,
    sums: Array,
) -> None:
    for group in range(len(runs) - 1):
        pairs = order[runs[group] : runs[group + 1]]
        if len(pairs) == 0:
            continue
        for first in range(edges[group], edges[group + 1], PANEL):
            width, panel = min(PANEL, edges[group + 1] - first), table[first * height :]
            out = sums.ravel()[first - edges[group] :]
            if width > WIDTH:
                own = images[pairs]
                spans, targets = (starts[own], starts[own + 1]), pairs * sums.shape[1]
                _wide(*spans, indices, weights, panel, height, width, out, targets)
                continue
            if len(pairs) * starts[-1] * WIDTH > REUSE * height * width * (len(starts) - 1):
                _warm(panel[: height * width], np.empty(1))
            for pair in pairs:
                start, end = starts[images[pair]], starts[images[pair] + 1]
                at, by, target = indices[start:end], weights[start:end], pair * sums.shape[1]
                if width == 1:
                    out[target] = _single(at, by, panel)
                else:
                    _narrow(at, by, panel, width, out, target)
        _add_bias(sums, pairs, bias[edges[group] : edges[group + 1]])


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})
def dense_product(
    vectors: Array,
    images: Array,
    order: Array,
    runs: Array,
    table: Array,
    height: int,
    edges: Array,
    bias: Array,
    sums: Array,
) -> None:
    for group in range(len(runs) - 1):
        pairs = order[runs[group] : runs[group + 1]]
        if len(pairs) == 0:
            continue
        for first in range(edges[group], edges[group + 1], PANEL):
            width, panel = min(PANEL, edges[group + 1] - first), table[first * height :]
            out = sums.ravel()[first - edges[group] :]
            fours = len(pairs) // 4 * 4 if width > 1 else 0
            for n in range(0, fours, 4):
                four = pairs[n : n + 4]
                for lane in range(0, width, WIDTH):
                    _four(vectors, images, four, panel, width, lane, out, sums.shape[1])
            for pair in pairs[fours:]:
                vector, target = vectors[images[pair]], pair * sums.shape[1]
                if width == 1:
                    total = np.float32(0)
                    for d in range(height):
                        total += vector[d] * panel[d]
                    out[target] = total
                else:
                    _one(vector, panel, width, out, target)
        _add_bias(sums, pairs, bias[edges[group] : edges[group + 1]])


@njit(cache=True, nogil=True, inline="always")
def _add_bias(sums: Array, pairs: Array, bias: Array) -> None:
    for pair in pairs:
        for k in range(len(bias)):
            sums[pair, k] += bias[k]


@njit(cache=True, nogil=True)
def _warm(table: Array, sink: Array) -> None:
    """Bring a table into the cache. Read in order, it comes several times faster than at random."""
    bits, seen = table.view(np.uint32), np.uint32(0)
    for line in range(len(table) // WIDTH):
        seen |= bits[line * WIDTH]
    sink[0] = seen  # or the compiler would drop the reads


@njit(cache=True, nogil=True, fastmath={"contract"})
def _single(at: Array, by: Array, column: Array) -> np.float32:
    s0 = s1 = s2 = s3 = np.float32(0)
    for quad in range(len(at) // 4):
        n = 4 * quad
        s0 += by[n] * column[at[n]]
        s1 += by[n + 1] * column[at[n + 1]]
        s2 += by[n + 2] * column[at[n + 2]]
        s3 += by[n + 3] * column[at[n + 3]]
    for n in range(len(at) // 4 * 4, len(at)):
        s0 += by[n] * column[at[n]]
    return (s0 + s1) + (s2 + s3)


@njit(cache=True, nogil=True)
def _narrow(at: Array, by: Array, panel: Array, width: int, out: Array, target: int) -> None:
    s0 = s1 = s2 = s3 = splat(0.0)
    for quad in range(len(at) // 4):
        n = 4 * quad
        s0 = multiply_add(splat(by[n]), load(panel, at[n] * width), s0)
        s1 = multiply_add(splat(by[n + 1]), load(panel, at[n + 1] * width), s1)
        s2 = multiply_add(splat(by[n + 2]), load(panel, at[n + 2] * width), s2)
        s3 = multiply_add(splat(by[n + 3]), load(panel, at[n + 3] * width), s3)
    for n in range(len(at) // 4 * 4, len(at)):
        s0 = multiply_add(splat(by[n]), load(panel, at[n] * width), s0)
    store(out, target, add(add(s0, s1), add(s2, s3)))


@njit(cache=True, nogil=True)
def _wide(
    starts: Array,
    ends: Array,
    indices: Array,
    weights: Array,
    panel: Array,
    height: int,
    width: int,
    out: Array,
    targets: Array,
) -> None:
    reached = starts.astype(np.uint64)
    sums = np.zeros((len(starts), PANEL), np.float32)
    # A few images share too few rows for stripes to pay.
    stripe = STRIPE * PANEL // width if len(starts) >= 128 else height
    for limit in range(stripe, height + stripe, stripe):
        for i in range(len(starts)):
            n, end, own = reached[i], np.uint64(ends[i]), i * PANEL
            s0, s1 = load(sums, own), load(sums, own + WIDTH)
            s2, s3 = load(sums, own + 2 * WIDTH), load(sums, own + 3 * WIDTH)
            while n < end and indices[n] < limit:
                weight, at = splat(weights[n]), indices[n] * width
                soon = indices[min(n + np.uint64(AHEAD), end - np.uint64(1))] * width
                prefetch(panel, soon)
                prefetch(panel, soon + WIDTH)
                s0 = multiply_add(weight, load(panel, at), s0)
                s1 = multiply_add(weight, load(panel, at + WIDTH), s1)
                if width > 2 * WIDTH:
                    prefetch(panel, soon + 2 * WIDTH)
                    s2 = multiply_add(weight, load(panel, at + 2 * WIDTH), s2)
                if width > 3 * WIDTH:
                    prefetch(panel, soon + 3 * WIDTH)
                    s3 = multiply_add(weight, load(panel, at + 3 * WIDTH), s3)
                n += np.uint64(1)
            reached[i] = n
            store(sums, own, s0)
            store(sums, own + WIDTH, s1)
            store(sums, own + 2 * WIDTH, s2)
            store(sums, own + 3 * WIDTH, s3)
    for i in range(len(starts)):
        for lane in range(0, width, WIDTH):
            store(out, targets[i] + lane, load(sums, i * PANEL + lane))


@njit(cache=True, nogil=True, inline="always")
def _four(
    vectors: Array,
    images: Array,
    pairs: Array,
    panel: Array,
    width: int,
    lane: int,
    out: Array,
    stride: int,
) -> None:
    """16 columns for four images at once. Each gets the very sums that `_one` gives."""
    a, b = np.uint64(images[pairs[0]]), np.uint64(images[pairs[1]])
    c, d = np.uint64(images[pairs[2]]), np.uint64(images[pairs[3]])
    s0 = s1 = s2 = s3 = splat(0.0)
    for row in range(vectors.shape[1]):
        weights = load(panel, row * width + lane)
        s0 = multiply_add(splat(vectors[a, row]), weights, s0)
        s1 = multiply_add(splat(vectors[b, row]), weights, s1)
        s2 = multiply_add(splat(vectors[c, row]), weights, s2)
        s3 = multiply_add(splat(vectors[d, row]), weights, s3)
    for n, total in enumerate((s0, s1, s2, s3)):
        store(out, pairs[n] * stride + lane, total)


@njit(cache=True, nogil=True, inline="always")
def _one(vector: Array, panel: Array, width: int, out: Array, target: int) -> None:
    s0 = s1 = s2 = s3 = splat(0.0)
    for d in range(len(vector)):
        weight, at = splat(vector[d]), d * width
        s0 = multiply_add(weight, load(panel, at), s0)
        if width > WIDTH:
            s1 = multiply_add(weight, load(panel, at + WIDTH), s1)
        if width > 2 * WIDTH:
            s2 = multiply_add(weight, load(panel, at + 2 * WIDTH), s2)
        if width > 3 * WIDTH:
            s3 = multiply_add(weight, load(panel, at + 3 * WIDTH), s3)
    for n, total in enumerate((s0, s1, s2, s3)):
        if width > n * WIDTH:
            store(out, target + n * WIDTH, total)
