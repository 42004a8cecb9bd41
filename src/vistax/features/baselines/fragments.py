"""Informative fragments (Vidal-Naquet and Ullman, 2003): patches of the training pictures.

A fragment is present when its normalised correlation, near its original place, passes a
threshold. A box is (top, left, height, width).
"""

import cv2
import numpy as np
from numba import njit

from vistax.features.baselines.information import choose, sample, signs
from vistax.features.methods import Description, DescriptionOf, Vocabulary
from vistax.features.options import FragmentSettings
from vistax.lanes import WIDTH, add, load, multiply_add, splat, store
from vistax.progress import tracked

SIDES = 0.125, 0.625  # the range of a fragment's height and width, as shares of the picture's
BLOCK = 1000  # candidates whose responses are held at once


def learn(
    description_of: DescriptionOf,
    labels: np.ndarray,
    settings: FragmentSettings,
    rng: np.random.Generator,
) -> Vocabulary:
    rows = sample(labels, rng)
    pictures = np.array([description_of(int(row))[0] for row in rows])
    found = find(pictures, labels[rows], np.arange(len(rows)), settings, rng)
    return found | {"source": rows[found["source"]]}


def find(
    pictures: np.ndarray,
    labels: np.ndarray,
    source_rows: np.ndarray,
    settings: FragmentSettings,
    rng: np.random.Generator,
) -> Vocabulary:
    """The best of random patches from the pictures that `source_rows` lists."""
    side, count = pictures.shape[1], settings["fragment_candidates"]
    min_size, max_size = (max(2, round(share * side)) for share in SIDES)
    sizes = rng.integers(min_size, max_size + 1, (count, 2))
    boxes = np.hstack([rng.integers(side - sizes + 1), sizes])
    sources = rng.choice(source_rows, count)

    def responses(start: int) -> np.ndarray:
        part = slice(start, start + BLOCK)
        templates = cut(pictures, sources[part], boxes[part])
        reach = settings["fragment_reach"]
        return np.array([correlations(each, boxes[part], templates, reach) for each in pictures]).T

    starts = range(0, count, BLOCK)
    blocks = map(responses, tracked(starts, len(starts), "blocks of candidates"))
    choice = choose(blocks, labels, settings["fragment_count"])._asdict()
    kept = choice.pop("candidate")
    templates = cut(pictures, sources[kept], boxes[kept])
    return choice | {"source": sources[kept], "box": boxes[kept], "templates": templates}


def encode(
    description: Description, vocabulary: Vocabulary, settings: FragmentSettings
) -> np.ndarray:
    found = correlations(
        description[0], vocabulary["box"], vocabulary["templates"], settings["fragment_reach"]
    )
    return signs(found > vocabulary["threshold"])


def cut(pictures: np.ndarray, sources: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The patches' pixels, one patch after another, each with zero mean and unit length."""
    templates = []
    for source, (top, left, height, width) in zip(sources, boxes, strict=True):
        patch = pictures[source, top : top + height, left : left + width].ravel()
        centred = patch - patch.mean()
        templates.append(centred / (np.linalg.norm(centred) or 1))
    return np.concatenate(templates, dtype=np.float32)


def correlations(
    picture: np.ndarray, boxes: np.ndarray, templates: np.ndarray, reach: int
) -> np.ndarray:
    """(boxes,) each template's best correlation within `reach` pixels of its box, either way.

    The picture's edge is repeated. A flat patch correlates with nothing.
    """
    padded = np.pad(picture, reach, mode="edge")
    sums, squares = cv2.integral2(padded, sdepth=cv2.CV_64F, sqdepth=cv2.CV_64F)
    centred = padded - np.float32(padded.mean())
    return _correlations(centred, sums, squares, boxes, templates, 2 * reach + 1)


@njit(cache=True, nogil=True, error_model="numpy")
def _correlations(
    padded: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    boxes: np.ndarray,
    templates: np.ndarray,
    span: int,
) -> np.ndarray:
    """Each lane holds one shift of the picture, so a template is read once for 32 of them."""
    side, lanes = len(padded) - span + 1, 2 * WIDTH
    best = np.full(len(boxes), -1, np.float32)
    shifted = np.zeros((side, side, lanes), np.float32)
    products = np.empty(lanes, np.float32)
    for first in range(0, span * span, lanes):
        shifts = [divmod(s, span) for s in range(first, min(first + lanes, span * span))]
        for y in range(side):
            for lane, (dy, dx) in enumerate(shifts):
                for x in range(side):
                    shifted[y, x, lane] = padded[y + dy, x + dx]
        at = 0
        for f in range(len(boxes)):
            top, left, height, width = boxes[f, 0], boxes[f, 1], boxes[f, 2], boxes[f, 3]
            low = high = splat(np.float32(0))
            for y in range(top, top + height):
                row_low = row_high = splat(np.float32(0))  # own sums, so rows need not wait
                offset = (y * side + left) * lanes
                for x in range(width):
                    weight = splat(templates[np.uint64(at + x)])
                    row_low = multiply_add(weight, load(shifted, offset), row_low)
                    row_high = multiply_add(weight, load(shifted, offset + WIDTH), row_high)
                    offset += lanes
                low, high, at = add(low, row_low), add(high, row_high), at + width
            store(products, 0, low)
            store(products, WIDTH, high)
            area = height * width
            for lane, (dy, dx) in enumerate(shifts):
                y0, x0 = np.uint64(top + dy), np.uint64(left + dx)
                y1, x1 = y0 + np.uint64(height), x0 + np.uint64(width)
                total = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
                energy = squares[y1, x1] - squares[y0, x1] - squares[y1, x0] + squares[y0, x0]
                spread = np.float32(area * energy - total * total)  # whole numbers: 0 if flat
                scale = np.sqrt(np.float32(area) / spread) if spread > 0 else np.float32(0)
                best[f] = max(best[f], products[lane] * scale)
    return best
