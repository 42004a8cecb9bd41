"""Dense SIFT in two steps: pool gradients into cells, then read descriptors off the cells.

Neighbouring descriptors share their cells, so the cells are what is stored: at the default
step they are a sixteenth as many numbers as the descriptors. docs/method.md has the geometry.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from vistax.features.methods import Description
from vistax.features.options import SiftSettings
from vistax.features.pictures import for_each_picture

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
    dx, dy = (
        cv2.Sobel(smooth, cv2.CV_32F, x, 1 - x, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)
        for x in (1, 0)
    )
    magnitude, angle = cv2.cartToPolar(dx, dy)
    rows, columns = (_cell_centres(side, grid) for side in picture.shape)
    return _pool(magnitude, angle, rows, columns, grid.cell).astype(np.float16)


def descriptors(cells: np.ndarray, grid: Grid) -> np.ndarray:
    """(rows, columns, 128) float32 RootSIFT descriptors: of unit length, but for faint patches."""
    out = np.empty((*grid.shape(cells), LENGTH), np.float32)
    stride, gap = grid.step // grid.lattice, grid.cell // grid.lattice
    _assemble(cells.astype(np.float32), stride, gap, out)
    return out


def _cell_centres(pixels: int, grid: Grid) -> np.ndarray:
    count, first = grid.patches(pixels)
    reach = (count - 1) * grid.step + (CELLS - 1) * grid.cell
    return first + (grid.cell - 1) / 2 + np.arange(0, reach + 1, grid.lattice)


@njit(cache=True, nogil=True, fastmath=True)
def _pool(
    magnitude: np.ndarray, angle: np.ndarray, rows: np.ndarray, columns: np.ndarray, cell: int
) -> np.ndarray:
    """Share each gradient between two orientations, and among cells by a triangular window."""
    height, width = magnitude.shape
    line = np.empty(width * ORIENTATIONS, np.float32)
    strips = np.zeros((len(rows), width * ORIENTATIONS), np.float32)
    to_bins = np.float32(ORIENTATIONS / (2 * np.pi))
    first = 0
    for y in range(height):
        line[:] = 0
        for x in range(width):
            position = angle[y, x] * to_bins
            lower = np.int32(position)
            upper_share = magnitude[y, x] * (position - np.float32(lower))
            line[np.uint32(x * ORIENTATIONS + (lower & 7))] = magnitude[y, x] - upper_share
            line[np.uint32(x * ORIENTATIONS + ((lower + 1) & 7))] = upper_share
        while first < len(rows) and rows[first] <= y - cell:
            first += 1
        for row in range(first, len(rows)):
            if rows[row] >= y + cell:
                break
            weight = np.float32((1 - abs(rows[row] - y) / cell) / cell)
            strip = strips[row]
            for k in range(len(line)):
                strip[k] += weight * line[k]
    cells = np.zeros((len(rows), len(columns), ORIENTATIONS), np.float32)
    for column in range(len(columns)):
        centre = columns[column]
        for x in range(max(0, int(centre - cell) + (centre >= cell)), width):
            if x >= centre + cell:
                break
            weight = np.float32((1 - abs(centre - x) / cell) / cell)
            for row in range(len(rows)):
                for o in range(ORIENTATIONS):
                    cells[row, column, o] += weight * strips[row, np.uint32(x * ORIENTATIONS + o)]
    return cells


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _assemble(cells: np.ndarray, stride: int, gap: int, out: np.ndarray) -> None:
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            d = out[y, x]
            for i in range(CELLS):
                for j in range(CELLS):
                    cell = cells[y * stride + i * gap, x * stride + j * gap]
                    for o in range(ORIENTATIONS):
                        d[(i * CELLS + j) * ORIENTATIONS + o] = cell[o]
            energy = np.float32(0)
            for k in range(LENGTH):
                energy += d[k] * d[k]
            norm = np.sqrt(energy)
            total = np.float32(1e-20)
            for k in range(LENGTH):
                d[k] = min(d[k], CLIP * norm)
                total += d[k]
            length = min(np.float32(1), norm / CONTRAST_FLOOR)
            scale = length * length / total
            for k in range(LENGTH):
                d[k] = np.sqrt(d[k] * scale)
