"""Dense SIFT in two steps: pool gradients into cells, then read descriptors off the cells.

Neighbouring descriptors share their cells, so the cells are what is stored: at the default
step they are a sixteenth as many numbers as the descriptors. docs/method.md has the geometry.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from vistax.features.methods import Description
from vistax.features.options import SiftSettings
from vistax.features.pictures import for_each_picture
from vistax.lanes import WIDTH, load, multiply_add, splat, store

ORIENTATIONS = 8
CELLS = 4  # along each side of a patch
LENGTH = CELLS * CELLS * ORIENTATIONS
CLIP = np.float32(0.2)  # Lowe's limit on any one entry of a unit descriptor
# A descriptor with a norm below this, in grey levels per pixel, is not scaled up to unit length.
CONTRAST_FLOOR = np.float32(4)

cv2.setNumThreads(1)  # jobs work on several images at once instead


class Grid(NamedTuple):
    """Square patches of `patch` pixels, one every `step` pixels."""

    step: int
    patch: int

    @property
    def cell(self) -> int:
        return self.patch // CELLS

    @property
    def lattice(self) -> int:
        """The spacing of the coarsest lattice that holds the centre of every patch's cells."""
        return math.gcd(self.step, self.cell)

    def patches(self, pixels: int) -> tuple[int, int]:
        """Along a side of this many pixels: how many patches, and where the first begins."""
        gaps, remainder = divmod(pixels - self.patch, self.step)
        return gaps + 1, remainder // 2

    def shape(self, cells: np.ndarray) -> tuple[int, int]:
        """The rows and columns of patches that these cells make."""
        span, stride = (CELLS - 1) * self.cell // self.lattice, self.step // self.lattice
        return (cells.shape[0] - 1 - span) // stride + 1, (cells.shape[1] - 1 - span) // stride + 1


class Windows(NamedTuple):
    """The triangular windows of the lattice's points, along one side of a picture."""

    starts: np.ndarray  # (points,) the first pixel of each
    stops: np.ndarray  # (points,) one past its last
    weights: np.ndarray  # (points, 2 * cell) float32, from its first pixel on


def grids(settings: SiftSettings) -> list[Grid]:
    return [Grid(settings["step"], patch) for patch in settings["patch"]]


@for_each_picture(colour=False)
def describe(picture: np.ndarray, settings: SiftSettings) -> Description:
    """The grey picture's cells: one array for each patch size."""
    return [pool_gradients(picture, grid) for grid in grids(settings)]


def descriptor_maps(description: Description, settings: SiftSettings) -> list[np.ndarray]:
    """For each patch size, the (rows, columns, 128) descriptors."""
    return [descriptors(*pair) for pair in zip(description, grids(settings), strict=True)]


def pool_gradients(picture: np.ndarray, grid: Grid) -> np.ndarray:
    """(rows, columns, 8) float16: the mean gradient around each lattice point, by orientation.

    `picture` is (height, width) in grey levels from 0 to 255.
    """
    lack = [max(0, grid.patch - side) for side in picture.shape]
    if any(lack):
        picture = np.pad(picture, [(n // 2, n - n // 2) for n in lack], mode="edge")
    smooth = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), grid.cell / 6)
    dx, dy = np.empty_like(smooth), np.empty_like(smooth)
    _differences(smooth, dx, dy)
    rows, columns = (_windows(side, grid) for side in picture.shape)
    cells = np.empty((len(rows.starts), len(columns.starts), ORIENTATIONS), np.float16)
    _pool(*cv2.cartToPolar(dx, dy), rows, columns, cells.view(np.uint16))
    return cells


def descriptors(cells: np.ndarray, grid: Grid) -> np.ndarray:
    """(rows, columns, 128) float32 RootSIFT descriptors: of unit length, but for faint patches."""
    out = np.empty((*grid.shape(cells), LENGTH), np.float32)
    stride, gap = grid.step // grid.lattice, grid.cell // grid.lattice
    _assemble(np.ascontiguousarray(cells, np.float16).view(np.uint16), stride, gap, out)
    return out


@lru_cache(maxsize=1024)
def _windows(pixels: int, grid: Grid) -> Windows:
    count, first = grid.patches(pixels)
    reach = (count - 1) * grid.step + (CELLS - 1) * grid.cell
    centres = first + (grid.cell - 1) / 2 + np.arange(0, reach + 1, grid.lattice)
    starts = np.maximum(0, np.floor(centres - grid.cell) + 1).astype(np.uint64)
    stops = np.minimum(pixels, np.ceil(centres + grid.cell)).astype(np.uint64)
    distances = np.abs((centres - starts)[:, None] - np.arange(2 * grid.cell))
    return Windows(starts, stops, ((1 - distances / grid.cell) / grid.cell).astype(np.float32))


@njit(cache=True, nogil=True)
def _differences(picture: np.ndarray, dx: np.ndarray, dy: np.ndarray) -> None:
    """Central differences along x and along y, with the border repeated."""
    (height, width), half = picture.shape, np.float32(0.5)
    for y in range(height):
        above, line, below = picture[max(y - 1, 0)], picture[y], picture[min(y + 1, height - 1)]
        for x in range(width):
            dy[y, x] = half * (below[x] - above[x])
        for x in range(width - 2):
            dx[y, x + 1] = half * (line[x + 2] - line[x])
        dx[y, 0], dx[y, -1] = half * (line[1] - line[0]), half * (line[-1] - line[-2])


@njit(cache=True, nogil=True, fastmath=True)
def _pool(
    magnitude: np.ndarray, angle: np.ndarray, rows: Windows, columns: Windows, cells: np.ndarray
) -> None:
    """Share each gradient between two orientations, and among cells by a triangular window.

    `cells` is filled with the bits of float16.
    """
    width = magnitude.shape[1]
    strip = np.empty((width + 1, ORIENTATIONS), np.float32)  # a row's pixels, pooled along y
    # Lanes are two cells wide. What they write past a cell is overwritten by the next.
    pooled = np.empty((cells.shape[1] + 1, ORIENTATIONS), np.float32)
    lowers, shares = np.empty(width, np.uint32), np.empty((2, width), np.float32)
    to_bins = np.float32(ORIENTATIONS / (2 * np.pi))
    for row in range(len(cells)):
        for x in range(width):
            store(strip, x * ORIENTATIONS, splat(0.0))
        for y in range(rows.starts[row], rows.stops[row]):
            for x in range(width):  # apart from the loop below, so that it compiles to SIMD
                position = angle[y, x] * to_bins
                lower = np.int32(position)
                upper_share = magnitude[y, x] * (position - np.float32(lower))
                shares[0, x], shares[1, x] = magnitude[y, x] - upper_share, upper_share
                lowers[x] = lower
            weight = rows.weights[row, y - rows.starts[row]]
            for x in range(width):
                strip[x, lowers[x] & 7] += weight * shares[0, x]
                strip[x, (lowers[x] + 1) & 7] += weight * shares[1, x]
        for column in range(cells.shape[1]):
            total, start = splat(0.0), columns.starts[column]
            for x in range(start, columns.stops[column]):
                weight = columns.weights[column, x - start]
                total = multiply_add(splat(weight), load(strip, x * ORIENTATIONS), total)
            store(pooled, column * ORIENTATIONS, total)
        source, target = pooled.ravel(), cells[row].ravel()
        for k in range(len(target)):
            target[k] = _to_float16(source[k])


@njit(cache=True, nogil=True, forceinline=True)
def _to_float16(value: np.float32) -> np.uint32:
    """The bits of the nearest float16 to a number from 0 to 65,504; ties go to the even one.

    Numba has no float16, and NumPy's conversions would take a third as long as all the pooling.
    """
    bits = np.float32(value).view(np.uint32) & 0x7FFFFFFF
    normal = (bits - (112 << 23) + 0xFFF + (bits >> 13 & 1)) >> 13
    subnormal = np.float32(value + np.float32(0.5)).view(np.uint32) & 0xFFFF  # the sum rounds it
    return normal if value >= np.float32(2.0**-14) else subnormal


@njit(cache=True, nogil=True, forceinline=True)
def _from_float16(bits: int) -> np.float32:
    """The value of a float16 that is finite and not negative."""
    normal = np.uint32((bits << 13) + (112 << 23)).view(np.float32)
    return normal if bits >= 0x400 else np.float32(bits) * np.float32(2.0**-24)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _assemble(cells: np.ndarray, stride: int, gap: int, out: np.ndarray) -> None:
    """Gather and normalise descriptors, a row at a time, from the bits of float16 cells."""
    source = cells.ravel()
    flat = np.empty(len(source) + ORIENTATIONS, np.float32)
    store(flat, len(flat) - WIDTH, splat(0.0))
    for k in range(len(source)):
        flat[k] = _from_float16(source[k])
    # Lanes are two cells wide. What they write past a cell is overwritten by the next.
    raw = np.empty((out.shape[1] + 1, LENGTH), np.float32)
    norms, totals = np.empty(out.shape[1], np.float32), np.empty(out.shape[1], np.float32)
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            for i in range(CELLS):
                for j in range(CELLS):
                    cell = (y * stride + i * gap) * cells.shape[1] + x * stride + j * gap
                    at = x * LENGTH + (i * CELLS + j) * ORIENTATIONS
                    store(raw, at, load(flat, cell * ORIENTATIONS))
        for x in range(out.shape[1]):
            energy = np.float32(0)
            for k in range(LENGTH):
                energy += raw[x, k] * raw[x, k]
            norms[x] = np.sqrt(energy)
        for x in range(out.shape[1]):
            total = np.float32(1e-20)
            for k in range(LENGTH):
                total += min(raw[x, k], CLIP * norms[x])
            totals[x] = total
        for x in range(out.shape[1]):
            length = min(np.float32(1), norms[x] / CONTRAST_FLOOR)
            limit, scale = CLIP * norms[x], length * length / totals[x]
            for k in range(LENGTH):
                out[y, x, k] = np.sqrt(min(raw[x, k], limit) * scale)
