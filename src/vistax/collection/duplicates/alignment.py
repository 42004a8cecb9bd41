"""Where one fingerprint lies in another, if it is a crop of it."""

import numpy as np

from vistax.collection.duplicates.fingerprints import SIDE

FREQUENCIES = 8  # of the cosine transform, each way
# Where a cropped copy may lie in its original: left, top and size, as shares of the side.
VIEWS = np.array(
    [(0, 0, 1), (0.05, 0.05, 0.9), (0.1, 0.1, 0.8)]
    + [(left, top, 0.88) for left in (0, 0.12) for top in (0, 0.12)]
)
SIGNATURE_NORM = 160  # few entries of a unit vector pass 127 / 160, so int8 holds them finely
# Pictures are aligned on blurred samples at these distances from their centres, in pixels.
GRID = np.linspace(-27, 27, 14, dtype=np.float32)
BLUR = 2.2
# After each step, the share of a copy's variance that its original may leave unexplained.
MAX_UNEXPLAINED = (0.3, 0.1, 0.05, 0.03)
PIXELS = np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2


def signatures(pictures: np.ndarray) -> np.ndarray:
    """(pictures, views, length) int8: the coarse structure of each view. The first is the whole."""
    waves = np.arange(FREQUENCIES)
    # Pictures are strongest at the lowest frequencies, where they also differ least.
    weights = np.hypot(waves, waves[:, None]).ravel()[1:].astype(np.float32) ** 0.75
    found = np.empty((len(pictures), len(VIEWS), len(weights)), np.float32)
    pictures = pictures.astype(np.float32)
    for view, (left, top, size) in enumerate(VIEWS):
        spectra = _cosines(top, size) @ pictures @ _cosines(left, size).T
        found[:, view] = spectra.reshape(len(pictures), -1)[:, 1:] * weights
    found *= SIGNATURE_NORM / (np.linalg.norm(found, axis=2, keepdims=True) + np.float32(1e-6))
    return np.rint(found).clip(-127, 127).astype(np.int8)


def _cosines(start: float, size: float) -> np.ndarray:
    """(FREQUENCIES, SIDE) the mean of each wave over each pixel, and 0 outside the view."""
    edges = np.clip((np.arange(SIDE + 1) / SIDE - start) / size, 0, 1)
    integrals = edges * np.sinc(np.arange(FREQUENCIES)[:, None] * edges)
    return np.diff(integrals).astype(np.float32)


def align(
    originals: np.ndarray, copies: np.ndarray, views: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit each copy into its original by Gauss-Newton steps, starting from that view.

    Returns the numbers of the pairs that fit, and their scales and shifts, both (pairs, 2) with
    x before y. A point p from the copy's centre lies `scale * p + shift` from the original's.
    """
    size = VIEWS[views, 2:]
    scales = np.repeat(size, 2, axis=1).astype(np.float32)
    shifts = (SIDE * (VIEWS[views, :2] + (size - 1) / 2)).astype(np.float32)
    plain = _samplers(np.ones(1, np.float32), np.zeros(1, np.float32))[0, : len(GRID)]
    targets = (plain @ copies.astype(np.float32) @ plain.T).reshape(len(copies), GRID.size**2)
    targets -= targets.mean(axis=1, keepdims=True)
    fitting, n = np.arange(len(copies)), len(GRID)
    for max_unexplained in MAX_UNEXPLAINED:
        across, down = (_samplers(scales[:, axis], shifts[:, axis]) for axis in (0, 1))
        across = np.ascontiguousarray(across.transpose(0, 2, 1))
        samples = down @ originals[fitting].astype(np.float32) @ across
        values, slope_x, slope_y = samples[:, :n, :n], samples[:, :n, n:], samples[:, n:, :n]
        # The copy is regressed on the original, which allows for a change of contrast, and on
        # what each of the two scales and two shifts would do to it.
        terms = np.stack([values, slope_x * GRID, slope_y * GRID[:, None], slope_x, slope_y], 1)
        terms = terms.reshape(len(fitting), 5, n * n).astype(float)
        terms -= terms.mean(axis=2, keepdims=True)
        target = targets[fitting, :, None].astype(float)
        products = terms @ target
        solved = np.linalg.solve(terms @ terms.transpose(0, 2, 1) + np.eye(5), products)
        explained = (solved * products).sum(axis=(1, 2)) / ((target**2).sum(axis=(1, 2)) + 1e-9)
        contrast = solved[:, :1, 0]
        steps = (solved[:, 1:, 0] / np.maximum(contrast, 0.1)).astype(np.float32)
        scales, shifts = scales + steps[:, :2], shifts + steps[:, 2:]
        fits = (explained >= 1 - max_unexplained) & (contrast[:, 0] > 0.1)
        fits &= (np.abs(scales - 1) < 0.5).all(axis=1) & (np.abs(shifts) < SIDE / 4).all(axis=1)
        fitting, scales, shifts = fitting[fits], scales[fits], shifts[fits]
    return fitting, scales, shifts


def _samplers(scales: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """(pairs, 2 * len(GRID), SIDE) weights that give the blurred values, then their slopes."""
    # At the first step, all pairs start from a few views.
    distinct, which = np.unique(scales + 1j * shifts, return_inverse=True)
    scales, shifts = distinct.real, distinct.imag
    places = (scales[:, None] * GRID + shifts[:, None]).clip(PIXELS[0], PIXELS[-1])
    sharpness = 1 / (BLUR * scales[:, None, None])
    offsets = ((PIXELS - places[:, :, None]) * sharpness).clip(-6, 6)
    weights = np.exp(offsets * offsets * -0.5)
    weights /= weights.sum(axis=2, keepdims=True)
    offsets -= np.einsum("ijk,ijk->ij", weights, offsets)[:, :, None]
    return np.concatenate([weights, weights * offsets * sharpness], axis=1)[which]
