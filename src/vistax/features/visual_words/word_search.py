"""The nearest word to a SIFT descriptor, exactly, without measuring its distance to most words.

A point's sketch is its position on the words' first principal axes, and then its distance from
the space that they span. Two sketches are never farther apart than their points. So the word
with the nearest sketch is measured first, and after it only those whose sketches are nearer than
that distance: for photographs, about 6 of 200.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from vistax.lanes import WIDTH, load, lowest_bit, multiply_add, positive_bits, splat, store

LENGTH = 128  # numbers in a descriptor. Loops of a known length compile to much faster code.
SKETCH = WIDTH  # numbers in a sketch
BLOCK = 16  # descriptors that go through each step together, within the fastest cache
# More than float32 can lose in a squared distance, as a share of the points' squared lengths.
ROUNDING = np.float32(1e-5)


class SketchedWords(NamedTuple):
    centres: np.ndarray  # (words, LENGTH)
    half_squares: np.ndarray  # (words,) half of each centre's squared length
    max_square: np.float32  # the longest centre's squared length
    mean: np.ndarray  # (LENGTH,) of the centres
    axes: np.ndarray  # (1, LENGTH, WIDTH) an axis in each lane, and zeros in the last
    origin: np.ndarray  # (SKETCH,) the mean's position on the axes, negated
    sketches: np.ndarray  # (panels, SKETCH, WIDTH) a word's sketch in each lane, times -2
    squares: np.ndarray  # (panels * WIDTH,) the sketches' squared lengths; infinite for padding


def sketch_words(centres: np.ndarray) -> SketchedWords:
    """Prepare (words, 128) centres for `nearest`."""
    if centres.shape[1:] != (LENGTH,):
        raise ValueError(f"Words must have {LENGTH} numbers each; their shape is {centres.shape}.")
    centres = np.array(centres, np.float32, order="C")
    mean = centres.mean(axis=0)
    spread = centres.astype(np.float64) - mean
    axes = np.pad(np.linalg.eigh(spread.T @ spread)[1][:, :-SKETCH:-1], ((0, 0), (0, 1)))
    sketches = spread @ axes
    sketches[:, -1] = np.linalg.norm(spread - sketches @ axes.T, axis=1)
    squares = np.pad((sketches**2).sum(axis=1), (0, -len(centres) % WIDTH), constant_values=np.inf)
    return SketchedWords(
        centres,
        0.5 * np.einsum("ij,ij->i", centres, centres),
        np.einsum("ij,ij->i", centres, centres).max(),
        mean,
        _panels(axes.T),
        (-mean @ axes).astype(np.float32),
        _panels(-2 * sketches),
        squares.astype(np.float32),
    )


def nearest(descriptors: np.ndarray, words: SketchedWords) -> np.ndarray:
    """(...,) the word nearest to each of (..., 128) descriptors; the first of any that tie."""
    found = np.empty(descriptors.shape[:-1], np.intp)
    points = np.ascontiguousarray(descriptors, np.float32).reshape(found.size, LENGTH)
    shapes = (BLOCK, SKETCH), (BLOCK, len(words.squares)), (3, BLOCK), WIDTH
    _search(points, words, found.reshape(-1), *(np.empty(shape, np.float32) for shape in shapes))
    return found


def _panels(rows: np.ndarray) -> np.ndarray:
    """(panels, length, WIDTH) from (rows, length): a row in each lane, padded with zeros."""
    padded = np.pad(rows, ((0, -len(rows) % WIDTH), (0, 0))).reshape(-1, WIDTH, rows.shape[1])
    return np.ascontiguousarray(padded.transpose(0, 2, 1), np.float32)


@njit(cache=True, nogil=True)
def _search(
    points: np.ndarray,
    words: SketchedWords,
    found: np.ndarray,
    sketches: np.ndarray,
    bounds: np.ndarray,
    numbers: np.ndarray,
    lanes: np.ndarray,
) -> None:
    """Fill `found`. The arrays after it are room to work in, for one block of points."""
    centres, mean, padded = words.centres, words.mean, len(words.squares)
    # A squared distance between sketches is an entry of `bounds` plus the point's own square.
    squares, slack, distances = numbers[0], numbers[1], numbers[2]
    for start in range(0, len(points), BLOCK):
        count = min(BLOCK, len(points) - start)
        _products(points, start, count, LENGTH, words.axes, words.origin, sketches)
        for n in range(count):
            squares[n] = off_axes = _squared_distance(points, start + n, mean, 0, lanes)
            slack[n] = ROUNDING * (squares[n] + words.max_square)
            for k in range(SKETCH - 1):
                off_axes -= sketches[n, k] * sketches[n, k]
            sketches[n, SKETCH - 1] = np.sqrt(max(off_axes, np.float32(0)) + slack[n])
        _products(sketches, 0, count, SKETCH, words.sketches, words.squares, bounds)
        for n in range(count):
            found[start + n] = min(_about_lowest(bounds, n, squares[n]), len(centres) - 1)
        for n in range(count):
            distances[n] = _squared_distance(points, start + n, centres, found[start + n], lanes)
            bounds[n, found[start + n]] = np.inf
        for n in range(count):
            best, shortest, margin = found[start + n], distances[n], slack[n]
            limit = splat(shortest + np.float32(2) * margin - squares[n])
            for first in range(0, padded, 64):
                rivals = np.uint64(0)  # a bit for each of 64 words
                for shift in range(0, min(64, padded - first), WIDTH):
                    bound = load(bounds, n * padded + first + shift)
                    store(lanes, 0, multiply_add(splat(-1.0), bound, limit))
                    rivals |= positive_bits(lanes, 0) << np.uint64(shift)
                while rivals:
                    word = first + int(np.intp(lowest_bit(rivals)))
                    rivals &= rivals - np.uint64(1)
                    distance = _squared_distance(points, start + n, centres, word, lanes)
                    if distance < shortest - margin or (
                        distance < shortest + margin
                        and _wins_close_call(points[start + n], words, word, best)
                    ):
                        best, shortest = word, distance
            found[start + n] = best


@njit(cache=True, nogil=True, forceinline=True)
def _products(
    rows: np.ndarray,
    start: int,
    count: int,
    length: int,
    panels: np.ndarray,
    offsets: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set `out` to `offsets` plus the products of `count` rows with each lane of the panels.

    Four rows share each load of a panel. Past the last row, that one is repeated.
    """
    width, last = len(offsets), start + count - 1
    for panel in range(len(panels)):
        for n in range(0, count, 4):
            row0, row1 = np.uint64(start + n), np.uint64(min(start + n + 1, last))
            row2, row3 = np.uint64(min(start + n + 2, last)), np.uint64(min(start + n + 3, last))
            sum0 = sum1 = sum2 = sum3 = load(offsets, panel * WIDTH)
            for k in range(length):
                entries = load(panels, (panel * length + k) * WIDTH)
                sum0 = multiply_add(splat(rows[row0, k]), entries, sum0)
                sum1 = multiply_add(splat(rows[row1, k]), entries, sum1)
                sum2 = multiply_add(splat(rows[row2, k]), entries, sum2)
                sum3 = multiply_add(splat(rows[row3, k]), entries, sum3)
            at = n * width + panel * WIDTH
            store(out, at, sum0)
            store(out, at + width, sum1)
            store(out, at + 2 * width, sum2)
            store(out, at + 3 * width, sum3)


@njit(cache=True, nogil=True, forceinline=True, fastmath={"reassoc"})
def _squared_distance(
    these: np.ndarray, this: int, those: np.ndarray, that: int, lanes: np.ndarray
) -> np.float32:
    sums = splat(0.0)
    for k in range(0, LENGTH, WIDTH):
        own, other = load(these, this * LENGTH + k), load(those, that * LENGTH + k)
        difference = multiply_add(splat(-1.0), own, other)
        sums = multiply_add(difference, difference, sums)
    store(lanes, 0, sums)
    total = np.float32(0)
    for lane in range(WIDTH):
        total += lanes[lane]
    return total


@njit(cache=True, nogil=True, forceinline=True)
def _about_lowest(bounds: np.ndarray, n: int, square: np.float32) -> np.int32:
    """The column of row n's lowest entry, or of one that is nearly as low.

    Positive floats sort as their bits do. With the column in the last bits, one minimum over
    integers finds it, and that compiles to SIMD.
    """
    lowest = np.int32(2**31 - 1)
    for column in range(bounds.shape[1]):
        bits = np.float32(bounds[n, column] + square).view(np.int32)
        lowest = min(lowest, np.int32(bits & ~0x3FFF | column))
    return lowest & 0x3FFF


@njit(cache=True, nogil=True, fastmath={"contract"})
def _wins_close_call(point: np.ndarray, words: SketchedWords, word: int, rival: int) -> bool:
    """Decide with the rounding of a matrix product, by which saved models chose their words."""
    own = other = np.float32(0)
    for k in range(len(point)):
        own += point[k] * words.centres[word, k]
        other += point[k] * words.centres[rival, k]
    own, other = own - words.half_squares[word], other - words.half_squares[rival]
    return own > other or (own == other and word < rival)
